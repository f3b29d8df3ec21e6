#include "calibration/warp.h"

#include <glm/matrix.hpp>
#include <opencv2/imgproc.hpp>

#include "calibration/matches.h"
#include "calibration/strips.h"
#include "core/base/parallel.h"
#include "core/image/opencv.h"

namespace milkink {
namespace {

/// A displacement in pixels, seen at a place on the vessel.
struct Sample {
  vec2 uv;
  dvec2 value;
  glm::dmat2 firmness;
};

cv::Mat wrap_sideways(const cv::Mat& map, int margin) {
  cv::Mat padded;
  cv::copyMakeBorder(map, padded, 0, 0, margin, margin, cv::BORDER_WRAP);
  return padded;
}

/// The local weighted mean, over about a cell, which fades to 0 where there are no samples. A sample counts for less
/// if it is further from that mean than most.
Grid<vec2> smooth_field(const std::vector<Sample>& samples, ivec2 size) {
  Grid<vec2> field(size.x, size.y);
  for (int round = 0; round < 3; ++round) {
    std::vector<double> misses;
    for (const Sample& sample : samples) {
      const dvec2 miss = sample.value - dvec2(sample_map(field, sample.uv));
      misses.push_back(std::abs(glm::dot(miss, sample.firmness * miss)));
    }
    const double usual = 6 * median(misses) + 1e-9;
    cv::Mat_<cv::Vec<float, 5>> sums(size.y, size.x, cv::Vec<float, 5>());
    for (size_t i = 0; i < samples.size(); ++i) {
      const glm::mat2 weight(samples[i].firmness / (1 + misses[i] / usual));
      const vec2 pull = weight * vec2(samples[i].value);
      const ivec2 cell(glm::floor(samples[i].uv * vec2(size)));
      sums(std::clamp(cell.y, 0, size.y - 1), wrap(cell.x, size.x)) +=
          cv::Vec<float, 5>(weight[0][0], weight[0][1], weight[1][1], pull.x, pull.y);
    }
    constexpr int kMargin = 4;
    cv::Mat_<cv::Vec<float, 5>> blurred;
    cv::GaussianBlur(wrap_sideways(sums, kMargin), blurred, {2 * kMargin + 1, 2 * kMargin + 1}, 1);
    const float doubt = 0.01F * static_cast<float>(samples.size()) / static_cast<float>(size.x * size.y) + 0.005F;
    for (int y = 0; y < size.y; ++y) {
      for (int x = 0; x < size.x; ++x) {
        const auto& s = blurred(y, x + kMargin);
        field(x, y) = glm::inverse(glm::mat2(s[0] + doubt, s[1], s[1], s[2] + doubt)) * vec2(s[3], s[4]);
      }
    }
  }
  return field;
}

/// Milk and ink show different colours, and even opposite contrast, but their edges are in the same places.
cv::Mat1f edge_strength(const Image& rollout) {
  constexpr int kMargin = 8;
  cv::Mat values = wrap_sideways(as_mat(rollout), kMargin), dx, dy, strength;
  cv::sqrt(cv::max(values, 0), values);
  cv::GaussianBlur(values, values, {0, 0}, 0.8);
  cv::Sobel(values, dx, CV_32F, 1, 0, 1);
  cv::Sobel(values, dy, CV_32F, 0, 1, 1);
  cv::transform(dx.mul(dx) + dy.mul(dy), strength, cv::Matx13f(1, 1, 1));
  cv::sqrt(strength, strength);
  strength = strength.colRange(kMargin, kMargin + rollout.width);
  strength = strength / (strength + 3 * cv::mean(strength)[0] + 1e-9);
  for (int y = 0; y < strength.rows; ++y) strength.row(y) -= cv::mean(strength.row(y));
  return strength;
}

struct Turn {
  int columns;      // how far to the right the second map shows the first one's edges
  double likeness;  // their correlation there
  double rival;     // the best correlation at any other turn
};

Turn best_turn(const cv::Mat1f& first, const cv::Mat1f& second) {
  cv::Mat1f a, b, product, curve;
  cv::dft(first, a, cv::DFT_ROWS);
  cv::dft(second, b, cv::DFT_ROWS);
  cv::mulSpectrums(b, a, product, cv::DFT_ROWS, true);
  cv::reduce(product, product, 0, cv::REDUCE_SUM);
  cv::idft(product, curve, cv::DFT_SCALE | cv::DFT_REAL_OUTPUT);
  cv::Point best;
  double peak = 0;
  cv::minMaxLoc(curve, nullptr, &peak, nullptr, &best);
  double rival = 0;
  for (int i = curve.cols / 30; i < curve.cols * 29 / 30; ++i)
    rival = std::max<double>(rival, curve((best.x + i) % curve.cols));
  const double scale = cv::norm(first) * cv::norm(second) + 1e-9;
  return {best.x, peak / scale, rival / scale};
}

}  // namespace

void measure_slip(const Survey& survey, Rig& rig, int pass) {
  const std::vector<Pose>& poses = rig.passes[pass].poses;
  const int count = static_cast<int>(poses.size());
  const double height_mm = rig.wall.outer.height_mm, px_per_mm = rig.viewpoint.px_per_mm();
  // Glass strays gently, but an opaque vessel may have relief and handles.
  const bool glass = rig.wall.ior > 1;
  const int rows = std::max(4, static_cast<int>(height_mm * px_per_mm / (glass ? 24 : 8)));
  const auto samples = parallel_collect<Sample>(count, [&](int key, auto& found) {
    const int next = (key + 1) % count;
    const double turn = wrap_angle(poses[next].angle - poses[key].angle);
    for (int row = 0; row < rows && std::abs(turn) > 0.3 * kTurn / count && std::abs(turn) < 1; ++row) {
      const double v = (row + 0.5) / rows, angle = -poses[key].angle - turn / 2;
      const auto match = match_at(survey, rig, pass, {key, next}, {angle, (1 - v) * height_mm}, glass ? 0 : 1);
      if (match) found.push_back({vec2(angle / kTurn, v), match->patch.shift / turn, match->patch.firmness});
    }
  });
  Grid<vec2> slip = smooth_field(samples, glass ? ivec2(24, std::max(rows / 2, 4)) : ivec2(count, rows));
  for (int y = 0; y < slip.height; ++y) {
    const dvec2 per_px = place_per_px(rig, height_mm * (1 - (y + 0.5) / slip.height));
    for (int x = 0; x < slip.width; ++x) {
      slip(x, y) *= vec2(per_px);
      slip(x, y).x = std::clamp(slip(x, y).x, -0.6F, 0.8F);
    }
  }
  rig.passes[pass].warp.slip = slip;
}

bool register_passes(const Survey& survey, Rig& rig) {
  const Layout layout = make_layout(rig.wall, layer_profile(rig.wall),
                                    cv::getOptimalDFTSize(std::min(static_cast<int>(survey_columns(rig)), 1500)));
  std::array<cv::Mat1f, 2> edges;
  parallel_for(2, [&](int pass) { edges[pass] = edge_strength(draft_rollout(survey, rig, pass, layout)); });
  const Turn best = best_turn(edges[0], edges[1]);
  // Vessels of one style are a little alike at any turn. Only a pattern that repeats is very alike at several.
  if (best.likeness < 0.1 || (best.likeness < 0.3 && best.rival > 0.8 * best.likeness)) return false;

  constexpr int kMargin = 32, kSpacing = 14;
  std::array<std::vector<cv::Mat1b>, 2> levels;
  for (int pass = 0; pass < 2; ++pass) {
    cv::Mat1b picture;
    wrap_sideways(edges[pass], kMargin).convertTo(picture, CV_8U, 160, 100);
    cv::buildPyramid(picture, levels[pass], 1);
  }
  auto samples = parallel_collect<Sample>(layout.rows() / kSpacing, [&](int i, auto& found) {
    const int y = i * kSpacing + kSpacing / 2;
    for (int x = 0; x < layout.columns; x += kSpacing) {
      const auto source = [&](int pass, int column) {
        return PatchSource{levels[pass], [=](dvec2 at) { return dvec2(column + kMargin, y) + 0.5 + at; }};
      };
      const auto match = match_patches(source(0, x), source(1, (x + best.columns) % layout.columns), 0, 0.7);
      if (match)
        found.push_back({vec2(1.0 * x / layout.columns, 1 - layout.outer_y_mm[y] / rig.wall.outer.height_mm),
                         match->shift, match->firmness});
    }
  });

  std::vector<double> sideways;
  for (const Sample& sample : samples) {
    if (sample.firmness[0][0] > 0.3) sideways.push_back(sample.value.x);
  }
  const double fraction = median(sideways);
  for (Sample& sample : samples) sample.value.x -= fraction;
  Grid<vec2> offset = smooth_field(samples, {24, 16});
  const double row_mm = layout.layer.length_mm() / layout.rows();
  for (int y = 0; y < offset.height; ++y) {
    const double rise =
        place_per_px(rig, rig.wall.outer.height_mm * (1 - (y + 0.5) / offset.height)).y * rig.viewpoint.px_per_mm();
    for (int x = 0; x < offset.width; ++x) offset(x, y) *= vec2(kTurn / layout.columns, -row_mm * rise);
  }
  add_to_angles(rig.passes[1], kTurn * (best.columns + fraction) / layout.columns);
  rig.passes[1].warp.offset = offset;
  return true;
}

}  // namespace milkink
