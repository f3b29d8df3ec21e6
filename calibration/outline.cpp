#include "calibration/outline.h"

#include <map>
#include <opencv2/imgproc.hpp>

#include "calibration/rig.h"
#include "core/base/parallel.h"

namespace milkink {
namespace {

constexpr int kWorkingSide = 420;
constexpr float kGapCost = 0.6F;  // of a row with no edge at all, so that an outline does not leap to other things
constexpr float kLopsided = 0.25F;
constexpr int kSteepest = 6;            // pixels sideways for each row
constexpr float kLeastEvidence = 0.3F;  // below this, a row counts against an outline

/// The squared gradient summed over channels, as (xx, xy, yy), in units of an edge that is just convincing.
cv::Mat3f edge_tensor(const std::vector<cv::Mat3f>& images) {
  cv::Mat3f tensor = cv::Mat3f::zeros(images[0].size());
  for (const cv::Mat3f& image : images) {
    cv::Mat3f smooth, dx, dy;
    cv::GaussianBlur(image, smooth, {0, 0}, 0.8);
    cv::Sobel(smooth, dx, CV_32F, 1, 0, 3, 1.0 / 8);
    cv::Sobel(smooth, dy, CV_32F, 0, 1, 3, 1.0 / 8);
    for (int i = 0; i < tensor.rows * tensor.cols; ++i)
      tensor(i) += cv::Vec3f(dx(i).dot(dx(i)), dx(i).dot(dy(i)), dy(i).dot(dy(i)));
  }
  std::vector<double> strongest(tensor.rows);
  for (int y = 0; y < tensor.rows; ++y) {
    for (int x = 0; x < tensor.cols; ++x) strongest[y] = std::max<double>(strongest[y], tensor(y, x)[0]);
  }
  return tensor / std::max(square(0.2) * quantile(strongest, 0.67), square(0.003));
}

/// From 0 to 1: how sure it is that an edge runs there, moving `slope` pixels right for each row down.
float evidence(const cv::Vec3f& tensor, float slope) {
  const float across = (tensor[0] - 2 * slope * tensor[1] + slope * slope * tensor[2]) / (1 + slope * slope);
  const float strength = std::sqrt(std::max(across - 0.3F * (tensor[0] + tensor[2] - across), 0.0F));
  return strength / (strength + 1);
}

struct Axis {
  double x, roll;  // x is a share of the width, at the middle row
};

/// The picture turned and moved so that the axis runs down the middle of its centre column.
cv::Mat upright(const cv::Mat& image, Axis axis, int border) {
  const int half = image.cols / 2;
  const double c = std::cos(axis.roll), s = std::sin(axis.roll), middle = (image.rows - 1) / 2.0;
  const cv::Matx23d from(c, -s, axis.x * image.cols - 0.5 - c * half + s * middle, s, c,
                         middle - s * half - c * middle);
  cv::Mat turned;
  cv::warpAffine(image, turned, from, {2 * half + 1, image.rows}, cv::INTER_LINEAR | cv::WARP_INVERSE_MAP, border);
  return turned;
}

double symmetry(const cv::Mat1f& edges, Axis axis) {
  const cv::Mat1f turned = upright(edges, axis, cv::BORDER_CONSTANT);
  const int half = turned.cols / 2;
  double sum = 0;
  for (int y = 0; y < turned.rows; ++y) {
    // Any one edge mirrors itself, so skip what is near the axis.
    for (int d = 2 + half / 24; d <= half; ++d)
      sum += std::max(turned(y, half + d), 0.0F) * turned(y, half - d) +
             turned(y, half + d) * std::max(turned(y, half - d), 0.0F);
  }
  return sum;
}

Axis find_axis(const cv::Mat3f& tensor) {
  cv::Mat1f edges(tensor.size()), around, coarse;
  for (int i = 0; i < edges.rows * edges.cols; ++i) edges(i) = evidence(tensor(i), 0);
  cv::blur(edges, around, {edges.cols / 16 * 2 + 3, 1});
  edges -= around;
  const double shrink = std::min(1.0, 130.0 / std::max(edges.cols, edges.rows));
  cv::resize(edges, coarse, {}, shrink, shrink, cv::INTER_AREA);

  constexpr int kRolls = 17;  // a degree apart
  std::vector<std::pair<double, Axis>> candidates(kRolls, {-1e30, {}});
  parallel_for(kRolls, [&](int i) {
    for (int x = coarse.cols / 6; x < coarse.cols * 5 / 6; ++x) {
      const Axis axis{(x + 0.5) / coarse.cols, radians(i - (kRolls - 1) / 2.0)};
      if (const double score = symmetry(coarse, axis); score > candidates[i].first) candidates[i] = {score, axis};
    }
  });
  Axis best = std::max_element(candidates.begin(), candidates.end(), [](const auto& a, const auto& b) {
                return a.first < b.first;
              })->second;
  double most = symmetry(edges, best);
  for (const double step : {1.0, 0.5, 0.5, 0.25, 0.12}) {
    const Axis centre = best;
    for (int i = 0; i < 9; ++i) {
      const int across = i % 3 - 1, round = i / 3 - 1;
      const Axis axis{centre.x + across * step / coarse.cols, centre.roll + radians(round * step)};
      if (const double score = symmetry(edges, axis); score > most) std::tie(most, best) = std::pair(score, axis);
    }
  }
  return best;
}

/// An outline in the upright picture: its distance from the axis in each row from `top` down.
struct Path {
  int top = 0;
  std::vector<int> widths;

  int bottom() const { return top + static_cast<int>(widths.size()); }
};

std::pair<float, float> both_sides(const cv::Mat3f& tensor, int y, int width, int slope) {
  const int half = tensor.cols / 2;
  return {evidence(tensor(y, half - width), static_cast<float>(-slope)),
          evidence(tensor(y, half + width), static_cast<float>(slope))};
}

/// What each step is worth, by row, width and slope.
class Rewards {
 public:
  /// `lopsided`, from 0 to 1, is how much an edge on one side alone counts for.
  Rewards(const cv::Mat3f& tensor, float lopsided)
      : rows(tensor.rows), half(tensor.cols / 2), values_(index(rows, 0, -kSteepest)) {
    parallel_for(rows, [&](int y) {
      for (int width = 0; width <= half; ++width) {
        for (int slope = -kSteepest; slope <= kSteepest; ++slope) {
          const auto [left, right] = both_sides(tensor, y, width, slope);
          values_[index(y, width, slope)] = glm::mix(std::sqrt(left * right), std::max(left, right), lopsided) -
                                            kLeastEvidence -
                                            kGapCost * std::max(1 - std::max(left, right) / 0.15F, 0.0F) -
                                            0.06F * static_cast<float>(std::abs(slope));
        }
      }
    });
  }
  /// Favours the widths near a line between two (width, row) points. That carries a path past invisible edges.
  void favour(dvec2 top, dvec2 bottom) {
    for (int y = std::max(static_cast<int>(std::ceil(top.y)), 0); y < std::min(bottom.y, 1.0 * rows); ++y) {
      const double expected = glm::mix(top.x, bottom.x, (y - top.y) / (bottom.y - top.y));
      for (int width = 0; width <= half; ++width)
        add(y, width, static_cast<float>(2 * std::exp(-square((width - expected) / (0.12 * expected + 2)))));
    }
  }

  void charge_below(double row, float cost) {
    for (int y = std::max(static_cast<int>(row) + 1, 0); y < rows; ++y) {
      for (int width = 0; width <= half; ++width) add(y, width, -cost);
    }
  }

  float operator()(int y, int width, int slope) const { return values_[index(y, width, slope)]; }

  const int rows, half;

 private:
  void add(int y, int width, float reward) {
    for (int slope = -kSteepest; slope <= kSteepest; ++slope) values_[index(y, width, slope)] += reward;
  }
  size_t index(int y, int width, int slope) const {
    return (static_cast<size_t>(y) * (half + 1) + width) * (2 * kSteepest + 1) + slope + kSteepest;
  }
  std::vector<float> values_;
};

/// The best path, by dynamic programming. Below `junction` (width, row) it may not flare out.
Path best_path(const Rewards& rewards, ivec2 junction) {
  cv::Mat1f score = cv::Mat1f::zeros(rewards.rows, rewards.half + 1);
  cv::Mat1i previous(score.size(), -1);
  for (int y = 1; y < score.rows; ++y) {
    const int widest = y > junction.y ? std::min(junction.x + 1 + (y - junction.y) / 2, rewards.half) : rewards.half;
    for (int width = 2; width <= widest; ++width) {
      for (int slope = -kSteepest; slope <= (y > junction.y ? 1 : kSteepest); ++slope) {
        const int from = width - slope;
        if (from < 0 || from > rewards.half || (y > junction.y && score(y - 1, from) <= 0)) continue;
        if (const float total = score(y - 1, from) + rewards(y, width, slope); total > score(y, width)) {
          score(y, width) = total;
          previous(y, width) = from;
        }
      }
    }
  }
  cv::Point at;
  cv::minMaxLoc(score, nullptr, nullptr, nullptr, &at);
  Path path;
  for (; previous(at) >= 0; at = {previous(at), at.y - 1}) path.widths.insert(path.widths.begin(), at.x);
  path.top = at.y + 1;
  return path;
}

/// The turntable's far edge meets the vessel's side and leads steeply outwards, as a shoulder does. But the vessel's
/// side carries on in front of a table, and a table looks the same whatever the vessel is filled with.
Path without_table(const Rewards& rewards, const Path& path, const cv::Mat1f& difference) {
  const int length = static_cast<int>(path.widths.size()), run = std::max(3, length / 50);
  for (int i = length * 2 / 5; i + run < length; ++i) {
    const auto widest = std::max_element(path.widths.begin() + i, path.widths.end());
    if (path.widths[i + run] - path.widths[i] <= 1.3 * run || *widest < 1.15 * path.widths[i]) continue;
    const ivec2 junction(path.widths[i], path.top + i);
    Path inner = best_path(rewards, junction);
    const int body = *std::max_element(path.widths.begin(), path.widths.begin() + i);
    bool is_table = *widest > kNarrowestTable * body && inner.bottom() > junction.y + 2 * run;
    if (!difference.empty()) {
      const int y = path.top + static_cast<int>(widest - path.widths.begin()), out = (*widest + junction.x) / 2;
      const double inside =
          cv::mean(difference(cv::Range(path.top, junction.y), cv::Range(rewards.half, rewards.half + 1)))[0];
      is_table |= std::max(difference(y, rewards.half - out), difference(y, rewards.half + out)) < 0.15 * inside;
    }
    if (is_table) return inner;
    i += run;
  }
  return path;
}

/// The share of the backdrop that is edges, beside and above a point (width, row) of the vessel's side.
float clutter(const cv::Mat3f& tensor, dvec2 point) {
  float edges = 0, all = 1;
  for (int y = 0; y < std::min<double>(point.y + tensor.rows / 10.0, tensor.rows); ++y) {
    for (int x = 0; x < tensor.cols; ++x) {
      if (std::abs(2 * x - tensor.cols) < 2.4 * point.x) continue;
      ++all;
      edges += tensor(y, x)[0] + tensor(y, x)[2] > 0.5F ? 1 : 0;
    }
  }
  return edges / all;
}

Outline outline_in(std::vector<cv::Mat3f> means, const std::optional<OutlineHint>& hint, float lopsided,
                   double distinct_from) {
  const ivec2 size(means[0].cols, means[0].rows);
  const double shrink = std::min(1.0, 1.0 * kWorkingSide / std::max(size.x, size.y));
  for (cv::Mat3f& mean : means) {
    cv::Mat3f small;
    cv::resize(mean, small, {}, shrink, shrink, cv::INTER_AREA);
    mean = small;
  }
  const Axis axis = hint ? Axis{hint->axis.x_px / size.x, hint->axis.roll} : find_axis(edge_tensor(means));
  const dvec2 centre(axis.x * means[0].cols, means[0].rows / 2.0), right(std::cos(axis.roll), std::sin(axis.roll));

  for (cv::Mat3f& mean : means) mean = upright(mean, axis, cv::BORDER_REPLICATE);
  const cv::Mat3f tensor = edge_tensor(means);
  cv::Mat1f difference;
  if (means.size() == 2) cv::transform(cv::abs(means[0] - means[1]), difference, cv::Matx13f(1, 1, 1));
  Rewards rewards(tensor, lopsided);
  if (hint) {
    const auto in_upright = [&](dvec2 pixel) {
      const dvec2 away = pixel * shrink - centre;
      return dvec2(std::abs(glm::dot(away, right)), glm::dot(away, {-right.y, right.x}) + centre.y - 0.5);
    };
    // Where nothing moves, an edge counts only as far as edges are rare.
    if (!hint->pieces.empty())
      rewards.charge_below(-1, std::min(8 * clutter(tensor, in_upright(hint->pieces[0][0])), 0.8F));
    for (const auto& [top, bottom] : hint->pieces) rewards.favour(in_upright(top), in_upright(bottom));
    if (hint->foot) rewards.charge_below(in_upright(*hint->foot).y, 2);
  }
  const Path path = without_table(rewards, best_path(rewards, {0, tensor.rows}), difference);

  Outline outline{{centre.x / shrink, axis.roll}};
  if (std::ssize(path.widths) < std::max(12, tensor.rows / 12)) return outline;
  cv::Mat1d widths;
  cv::Mat(path.widths).convertTo(widths, CV_64F);
  cv::GaussianBlur(widths, widths, {1, 5}, 0, 0, cv::BORDER_REPLICATE);
  std::vector<double> weaker;
  double right_lead = 0;
  for (int i = 0; i < widths.rows; ++i) {
    const auto [on_left, on_right] = both_sides(tensor, path.top + i, path.widths[i], 0);
    weaker.push_back(std::min(on_left, on_right));
    right_lead += on_right - on_left;
  }
  for (int i = 0; i < widths.rows; ++i) {
    const double down = path.top + i + 0.5 - centre.y;
    outline.side.push_back((centre + std::copysign(widths(i), right_lead) * right + down * dvec2(-right.y, right.x)) /
                           shrink);
  }
  outline.distinct = median(weaker) > distinct_from;
  return outline;
}

}  // namespace

Outline find_outline(const Survey& survey, const std::optional<OutlineHint>& hint) {
  std::vector<cv::Mat3f> means;
  for (const PassSurvey& pass : survey.passes) means.push_back(pass.mean);
  // An axis alone is hinted when the picture's symmetry did not show it, so one side must be hard to see.
  return outline_in(means, hint, hint && hint->pieces.empty() ? 0.6F : kLopsided, kLeastEvidence);
}

bool outlines_agree(const Survey& survey, AxisLine axis) {
  std::array<std::map<long, double>, 2> widths;  // by row
  double widest = 0;
  for (size_t pass = 0; pass < 2; ++pass) {
    // One pass alone may show shading better than its outline, so this asks for much more than usual.
    const Outline outline = outline_in({survey.passes[pass].mean}, OutlineHint{axis}, kLopsided, 0.62);
    if (!outline.distinct) return true;
    for (const dvec2 point : outline.side) {
      const double width = std::abs(point.x - axis.x_px + (point.y - survey.size().y / 2.0) * axis.roll);
      widths[pass][std::lround(point.y / 4)] = width;
      widest = std::max(widest, width);
    }
  }
  // A thick wall can show its inner edge more clearly than its outer one, so only a large difference counts.
  double shared = 0, unlike = 0;
  for (const auto& [row, width] : widths[0]) {
    if (!widths[1].contains(row)) continue;
    ++shared;
    unlike += std::abs(width - widths[1][row]) > 0.13 * widest ? 1 : 0;
  }
  return unlike <= 0.35 * shared;
}

}  // namespace milkink
