#include "calibration/turning.h"

#include <opencv2/imgproc.hpp>

#include "calibration/strips.h"
#include "core/base/parallel.h"

namespace milkink {
namespace {

constexpr int kColumns = 480;
constexpr double kHalfView = radians(38.0);
constexpr double kLongestStep = radians(48.0);
constexpr double kColumnAngle = kTurn / kColumns;
constexpr int kReach = static_cast<int>(kLongestStep / kColumnAngle);
constexpr double kLeastLikeness = 0.22;
constexpr double kPlainPattern = 3;     // of 255: more than any usable frame's noise
constexpr double kFaintPattern = 0.35;  // of 255: what noise and rounding leave

/// The front of the vessel laid flat, as fine detail of even contrast. A row here is a column of the map.
struct View {
  cv::Mat1f detail;
  double contrast = 0;  // before it was evened out
};

View view_of(const cv::Mat1f& strip) {
  cv::Mat1f around, detail, energy;
  cv::blur(strip, around, {13, 1});
  detail = strip - around;
  cv::blur(detail.mul(detail), energy, {15, 15});
  cv::sqrt(cv::max(energy, 0) + square(1.5), energy);
  return {cv::Mat1f(detail / energy).t(), cv::norm(detail) / std::sqrt(detail.total())};
}

/// Highlights and shading leave most columns smooth from side to side, and a pattern does not.
bool has_marks_all_across(const cv::Mat1f& strip) {
  cv::Mat1f around, shares;
  cv::blur(strip, around, {13, 1});
  cv::reduce(cv::abs(strip - around) > 8, shares, 0, cv::REDUCE_AVG, CV_32F);
  return cv::countNonZero(shares > 0.04 * 255) > 0.7 * strip.cols;
}

/// How alike two views are if the vessel turned by each number of columns from -kReach to kReach between them.
std::vector<double> likeness_by_turn(const View& a, const View& b) {
  const int width = a.detail.rows;
  std::vector<double> sums_a(width + 1), sums_b(width + 1), likeness;
  for (int x = 0; x < width; ++x) {
    sums_a[x + 1] = sums_a[x] + a.detail.row(x).dot(a.detail.row(x));
    sums_b[x + 1] = sums_b[x] + b.detail.row(x).dot(b.detail.row(x));
  }
  for (int turn = -kReach; turn <= kReach; ++turn) {
    const int first = std::max(-turn, 0), last = std::min(width - turn, width);
    const double energy = (sums_a[last] - sums_a[first]) * (sums_b[last + turn] - sums_b[first + turn]);
    likeness.push_back(a.detail.rowRange(first, last).dot(b.detail.rowRange(first + turn, last + turn)) /
                       std::sqrt(energy + 1e-9));
  }
  return likeness;
}

struct Link {
  double turn = 0, likeness = 0;
};

/// The best turn. A repeating pattern offers several, so those far from `expected` must be clearly better.
Link best_link(const std::vector<double>& likeness, double expected, double preference) {
  const auto merit = [&](int i) {
    const double off = std::abs((i - kReach) * kColumnAngle - expected) / radians(12.0);
    return likeness[i] * (1 - preference * off / (1 + off));
  };
  int best = 0;
  for (int i = 1; i < 2 * kReach; ++i) {
    if (likeness[i] >= likeness[i - 1] && likeness[i] >= likeness[i + 1] && (best == 0 || merit(i) > merit(best)))
      best = i;
  }
  if (best == 0) return {};
  return {(best - kReach + peak_offset(likeness[best - 1], likeness[best], likeness[best + 1])) * kColumnAngle,
          likeness[best]};
}

class Follower {
 public:
  Follower(const Pass& source, PassSurvey& survey, const Rig& rig, int pass) : source_(source), keys_(survey.keys) {
    const Profile layer = layer_profile(rig.wall);
    const Layout layout =
        make_layout(rig.wall, layer, kColumns, std::clamp(make_layout(rig.wall, layer, kColumns / 2).rows(), 32, 200));
    const cv::Mat2f positions = strip_positions(rig, pass, {}, layout, layout.strip({}, kHalfView));
    const int level = std::clamp(static_cast<int>(std::lround(std::log2(survey_columns(rig) / kColumns))), 0, 2);
    views_.resize(keys_.size());
    parallel_for(count(), [&](int i) { views_[i] = view_of(sample_strip(keys_[i].pattern[level], positions, level)); });

    cv::Mat1f mean;
    cv::transform(survey.mean, mean, cv::Matx13f(85, 85, 85));
    cv::GaussianBlur(mean, mean, {0, 0}, 1 + level);
    still_pattern_ = has_marks_all_across(sample_strip(mean, positions));
  }

  int count() const { return static_cast<int>(keys_.size()); }

  /// Finds the turn from each key frame to the next, and returns whether there is a pattern that moves.
  bool link_frames(bool angles_promised) {
    std::vector<std::vector<double>> curves(count() - 1);
    parallel_for(count() - 1, [&](int i) { curves[i] = likeness_by_turn(views_[i], views_[i + 1]); });
    // Frames of a video's still start and end do not count towards the usual step.
    std::vector<double> steps, likenesses;
    for (int i = 0; i + 1 < count(); ++i) {
      const Link link = best_link(curves[i], 0, 0.15);
      if (link.likeness < kLeastLikeness || std::abs(link.turn) < 0.15 * kTurn / count() || !has_pattern(i)) continue;
      steps.push_back(link.turn);
      likenesses.push_back(link.likeness);
    }
    if (std::ssize(steps) < count() / 4) {
      if (usual_contrast() > kPlainPattern && !angles_promised) {
        throw Error(
            "{}: the pattern cannot be followed from one frame to the next. Check that the names are in the order "
            "taken,\nthat the vessel is upright, that the passes are not of two different vessels,\nand that it turns "
            "by less than 40° a frame.",
            source_.path);
      }
      if (!still_pattern_) return false;
      throw Error(
          "{}: the vessel has a pattern, but it does not move from frame to frame. Check that the table turned, and "
          "shoot again.",
          source_.path);
    }
    step_ = median(steps);
    usual_likeness_ = median(likenesses);
    for (const auto& curve : curves) links_.push_back(best_link(curve, step_, 0.3));
    return true;
  }

  /// Drops each frame that is unlike its neighbours when they are like each other: a hand, a misfire, a stray file.
  void drop_strangers(std::vector<int>& dropped) {
    for (int i = count() - 1; i >= 0 && count() > 4; --i) {
      const bool first = i == 0, last = i == count() - 1;
      if ((!first && is_firm(links_[i - 1])) || (!last && is_firm(links_[i]))) continue;
      const Link past = first  ? links_[1]
                        : last ? links_[i - 2]
                               : best_link(likeness_by_turn(views_[i - 1], views_[i + 1]), 2 * step_, 0.3);
      if (!is_firm(past)) continue;
      dropped.push_back(keys_[i].index);
      keys_.erase(keys_.begin() + i);
      views_.erase(views_.begin() + i);
      links_.erase(links_.begin() + (last ? i - 1 : i));
      if (!first && !last) links_[i - 1] = past;
    }
  }

  std::vector<double> angles() const {
    std::vector<double> angles = {0};
    for (int i = 0; i + 1 < count(); ++i) {
      const double usual = usual_contrast();
      if (!is_firm(links_[i]) && std::min(views_[i].contrast, views_[i + 1].contrast) > 0.7 * usual &&
          usual_likeness_ > 2 * kLeastLikeness) {
        throw Error(
            "{} does not follow on from {}: frames are missing or out of order, or the vessel or camera was "
            "moved.\nShoot the pass again, or restore the frames between them.",
            source_.frame_name(keys_[i + 1].index), source_.frame_name(keys_[i].index));
      }
      angles.push_back(angles.back() + (is_firm(links_[i]) ? links_[i].turn : step_));  // a plain stretch
    }
    const double scale = kTurn / whole_turn(angles);
    for (double& angle : angles) angle *= scale;
    return angles;
  }

 private:
  bool has_pattern(int i) const { return views_[i].contrast > kFaintPattern; }
  bool is_firm(Link link) const { return link.likeness > std::max(0.42 * usual_likeness_, 0.6 * kLeastLikeness); }

  double usual_contrast() const {
    std::vector<double> contrasts;
    for (const View& view : views_) contrasts.push_back(view.contrast);
    return median(contrasts);
  }

  /// What a whole turn measures in these angles. The wall and the outline are only guessed as yet, so it is not 2π.
  double whole_turn(const std::vector<double>& angles) const {
    const double direction = step_ > 0 ? 1 : -1, covered = std::abs(angles.back());
    const auto near = [&](double angle) {
      const auto distance = [&](double a, double b) {
        return std::abs(direction * a - angle) < std::abs(direction * b - angle);
      };
      return static_cast<int>(std::min_element(angles.begin(), angles.end(), distance) - angles.begin());
    };
    double best = 0, most = 0;
    const double likeliest =
        std::abs(covered + std::abs(step_) - kTurn) < 0.2 * kTurn ? covered + std::abs(step_) : kTurn;
    for (const double share : {0.8, 0.87, 0.94, 1.0, 1.06, 1.13, 1.2}) {
      const int i = near(share * kTurn);
      const Link link = best_link(likeness_by_turn(views_[i], views_[0]), direction * likeliest - angles[i], 0.3);
      const double turn = direction * (angles[i] + link.turn);
      // A pattern that repeats around the vessel also comes round too early, but less exactly.
      const double merit = link.likeness * (1 - std::abs(turn - likeliest) / kTurn);
      const bool firm = link.likeness > std::max(0.3 * usual_likeness_, 0.6 * kLeastLikeness);
      if (firm && std::abs(turn / kTurn - 1) < 0.22 && merit > most) std::tie(most, best) = std::pair(merit, turn);
    }
    if (best > 0) return best;
    // The start may be a plain stretch.
    const double usual = 0.7 * usual_contrast();
    if (covered > 0.85 * kTurn && (views_[0].contrast < usual || views_[near(kTurn)].contrast < usual))
      return likeliest;
    throw Error("{}: the vessel turns by about {:.0f}° and never comes back to where it started. Shoot one whole turn.",
                source_.path, degrees(covered + std::abs(step_)));
  }

  const Pass& source_;
  std::vector<KeyFrame>& keys_;
  std::vector<View> views_;
  std::vector<Link> links_;
  double step_ = 0, usual_likeness_ = 0;
  bool still_pattern_ = false;
};

}  // namespace

void follow_turning(const Pass& source, bool angles_promised, Survey& survey, Rig& rig, int pass,
                    std::vector<int>& dropped) {
  Follower follower(source, survey.passes[pass], rig, pass);
  PassRig& fitted = rig.passes[pass];
  fitted.moves = follower.link_frames(angles_promised);
  if (fitted.moves) follower.drop_strangers(dropped);
  fitted.poses.clear();
  for (const double angle : fitted.moves ? follower.angles() : std::vector<double>(follower.count()))
    fitted.poses.push_back({angle});
}

}  // namespace milkink
