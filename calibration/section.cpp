#include "calibration/section.h"

#include <span>

#include "calibration/probes.h"
#include "calibration/shape.h"
#include "core/base/parallel.h"

namespace milkink {
namespace {

constexpr int kRows = 160, kRadii = 72, kArcPoints = 14, kMostPairs = 16;
constexpr double kNarrowest = 0.04;  // of the widest radius tried
constexpr double kHalfArc = radians(28.0), kBestTurn = radians(11.0);
constexpr double kLeastLikeness = 0.25, kLeastProminence = 0.2;

/// A pair's patterns, each with its camera in a frame in which the vessel's side between them faces +Z.
struct PairView {
  std::array<const cv::Mat1b*, 2> patterns;
  std::array<Camera, 2> cameras;
};

class Sweep {
 public:
  Sweep(const Survey& survey, const Rig& rig, const std::vector<FramePair>& pairs)
      : size_(survey.size()),
        level_(std::max(size_.x, size_.y) > 500 ? 1 : 0),
        camera_(camera_of(rig.lens, rig.viewpoint)),
        axis_(axis_of(rig, size_)),
        widest_mm_(std::min(0.7 * size_.x / rig.viewpoint.px_per_mm(), 0.6 * camera_.eye.z)) {
    for (const FramePair& pair : pairs) {
      PairView& view = views_.emplace_back();
      for (int i = 0; i < 2; ++i) {
        view.patterns[i] = &survey.passes[0].keys[pair.keys[i]].pattern[level_];
        view.cameras[i] = in_vessel_frame(frame_camera(rig, 0, pair.poses[i]), {},
                                          {-(pair.poses[0].angle + pair.poses[1].angle) / 2});
      }
    }
    for (int i = 0; i < kArcPoints; ++i) arc_[i] = revolve({1, 0}, kHalfArc * (2.0 * i / (kArcPoints - 1) - 1));
  }

  /// The (r, y) that a row of the picture shows on the axis.
  std::optional<dvec2> point_in(int row) const {
    const double y_px = (row + 0.5) * size_.y / kRows;
    const dvec3 ray = ray_through(camera_, {axis_.x_px - (y_px - size_.y / 2.0) * std::tan(axis_.roll), y_px});
    const auto candidate = [&](double i) {
      const double radius_mm = widest_mm_ * std::pow(kNarrowest, 1 - i / (kRadii - 1));
      return dvec2(radius_mm, camera_.eye.y + (radius_mm - camera_.eye.z) * ray.y / ray.z);
    };
    std::vector<double> scores(kRadii);
    for (int i = 0; i < kRadii; ++i) scores[i] = likeness(candidate(i));
    const auto best = std::max_element(scores.begin() + 1, scores.end() - 1);
    // What stands still agrees best at the smallest radius.
    if (*best < kLeastLikeness || *best < scores[0] + kLeastProminence) return {};
    return candidate(static_cast<double>(best - scores.begin()) + peak_offset(best[-1], *best, best[1]));
  }

 private:
  /// The mean correlation, over the pairs, of the steps in brightness along the front of a circle.
  double likeness(dvec2 circle) const {
    double sum = 0;
    for (const PairView& view : views_) {
      double product = 0;
      dvec2 energy(0.5 * kArcPoints), last(0);  // which keeps noise from counting
      for (int k = 0; k < kArcPoints; ++k) {
        const dvec3 point = circle.x * arc_[k] + dvec3(0, circle.y, 0);
        const dvec2 here(read(view, 0, point), read(view, 1, point)), step = k > 0 ? here - last : dvec2(0);
        product += step.x * step.y;
        energy += step * step;
        last = here;
      }
      sum += product / std::sqrt(energy.x * energy.y);
    }
    return sum / static_cast<double>(views_.size());
  }

  float read(const PairView& view, int i, dvec3 point) const {
    const cv::Mat1b& pattern = *view.patterns[i];
    const vec2 at((project(view.cameras[i], point) - 0.5) / static_cast<double>(1 << level_));
    const bool inside = at.x >= 0 && at.y >= 0 && at.x < pattern.cols - 1.0 && at.y < pattern.rows - 1.0;
    return inside ? pattern_at(pattern, at) : 0;
  }

  ivec2 size_;
  int level_;
  Camera camera_;
  AxisLine axis_;
  double widest_mm_;
  std::vector<PairView> views_;
  std::array<dvec3, kArcPoints> arc_{};
};

/// The rows' points that are of a piece with their neighbours.
std::vector<dvec2> without_strays(const std::vector<std::optional<dvec2>>& rows) {
  std::vector<dvec2> points;
  for (int row = 0; row < kRows; ++row) {
    int alike = 0;
    for (int other = std::max(row - 3, 0); rows[row] && other < std::min(row + 4, kRows); ++other)
      alike += rows[other] && std::abs(rows[other]->x / rows[row]->x - 1) < 0.2 ? 1 : 0;
    if (alike > 3) points.push_back(*rows[row]);
  }
  return points;
}

double widest_of(std::span<const dvec2> points) {
  double widest_mm = 0;
  for (const dvec2 point : points) widest_mm = std::max(widest_mm, point.x);
  return widest_mm;
}

/// A table leads flatly outwards from the vessel's side. So does a shoulder, but a table is thin.
Section split_off_table(std::vector<dvec2> points) {
  const std::span<const dvec2> all(points);
  for (size_t i = 3; i < all.size(); ++i) {
    const dvec2 corner = all[i];
    const auto below = all.subspan(i);
    const auto out = std::find_if(below.begin(), below.end(), [&](dvec2 point) { return point.x > 1.25 * corner.x; });
    const double rim_mm = widest_of(below);
    if (out == below.end() || corner.y - out->y > 0.25 * (out->x - corner.x) ||
        rim_mm < kNarrowestTable * widest_of(all.first(i)) || out->y - all.back().y > 0.45 * rim_mm)
      continue;
    const auto wide = std::count_if(out, below.end(), [&](dvec2 point) { return point.x > 1.2 * corner.x; });
    if (wide < 4 || 4 * wide < 3 * (below.end() - out)) continue;
    std::vector<double> ys_mm;
    for (auto point = out; point != below.end() && point->x < 0.97 * rim_mm; ++point) ys_mm.push_back(point->y);
    // Its side alone does not show just where its top is.
    Table table = ys_mm.size() > 2 ? Table{median(ys_mm), 1} : Table{out->y, 0};
    points.resize(i + 1);
    std::erase_if(points, [&](dvec2 point) { return point.y < table.top_mm + 0.02 * rim_mm; });
    table.touched = !points.empty() && points.back().y < table.top_mm + 0.1 * rim_mm;
    return {points, table};
  }
  return {points};
}

}  // namespace

std::vector<FramePair> pairs_of(const PassRig& pass) {
  std::vector<FramePair> pairs;
  const int keys = static_cast<int>(pass.poses.size());
  for (int key = 0, other = 0; key < keys; key = std::max(other, key + keys / kMostPairs)) {
    const auto turn = [&] { return std::abs(pass.poses[other].angle - pass.poses[key].angle); };
    for (other = key + 1; other < keys && turn() < 0.7 * kBestTurn;) ++other;
    if (other < keys) pairs.push_back({{key, other}, {pass.poses[key], pass.poses[other]}});
  }
  return pairs;
}

std::optional<Section> sweep_section(const Survey& survey, const Rig& rig, const std::vector<FramePair>& pairs) {
  if (pairs.empty()) return {};
  const Sweep sweep(survey, rig, pairs);
  std::vector<std::optional<dvec2>> rows(kRows);
  parallel_for(kRows, [&](int row) { rows[row] = sweep.point_in(row); });
  Section section = split_off_table(without_strays(rows));
  return section.points.size() >= kRows / 20 ? std::optional(section) : std::nullopt;
}

OutlineHint hint_from(const Section& section, const Rig& rig, ivec2 size) {
  const Camera camera = camera_of(rig.lens, rig.viewpoint);
  const std::vector<dvec2>& points = section.points;
  OutlineHint hint{axis_of(rig, size)};
  std::optional<dvec2> above;
  for (size_t i = 0; i < points.size(); ++i) {
    const dvec2 along = points[std::min(i + 3, points.size() - 1)] - points[std::max<size_t>(i, 3) - 3];
    const auto probe = probe_at(camera, {points[i], 1, along.x / along.y}, size);
    if (!probe || (above && probe->pixel.y <= above->y)) continue;
    if (above && probe->pixel.y - above->y < 0.06 * size.y) hint.pieces.push_back({*above, probe->pixel});
    above = probe->pixel;
  }
  if (section.table.found()) hint.foot = project(camera, {0, section.table.top_mm, 0});
  return hint;
}

}  // namespace milkink
