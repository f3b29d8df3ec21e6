#include "calibration/aim.h"

#include <numeric>

#include "calibration/least_squares.h"
#include "calibration/tracks.h"
#include "core/base/parallel.h"

namespace milkink {
namespace {

constexpr size_t kLeastPairs = 5;

/// Where a track's two rays pass each other.
struct Sighting {
  double radius_mm, y_mm;
  double miss_px;         // of the second ray from the plane of the first ray and both eyes
  double move_px_per_mm;  // how much further it would have moved if it were nearer
};

Sighting sight(const Track& track, const std::array<Camera, 2>& cameras) {
  const dvec3 a = ray_through(cameras[0], track[0]), b = ray_through(cameras[1], track[1]);
  const dvec3 baseline = cameras[1].eye - cameras[0].eye, across = glm::cross(a, b), plane = glm::cross(baseline, a);
  const dvec3 point =
      cameras[0].eye + a * (glm::dot(glm::cross(baseline, b), across) / (glm::dot(across, across) + 1e-18));
  const dvec3 line = plane * cameras[1].world_from_camera, away = point - cameras[0].eye;
  const double focal_px = cameras[0].lens.focal_px;
  return {
      std::hypot(point.x, point.z), point.y,
      focal_px * glm::dot(b, plane) / glm::dot(b, cameras[1].world_from_camera[2]) / (glm::length(dvec2(line)) + 1e-18),
      focal_px * glm::length(baseline) / (glm::dot(away, away) + 1e-18)};
}

/// Its square is Cauchy's loss.
double robust(double miss) { return std::copysign(std::sqrt(std::log1p(square(miss))), miss); }

/// A fit of the viewpoint, and of one factor on every pair's turn, to two things: a track's rays meet, and details
/// at one height are at one radius.
class Aiming {
 public:
  Aiming(const Rig& rig, const Givens& givens, const std::vector<TrackedPair>& pairs)
      : rig_(rig), givens_(givens), pairs_(pairs) {}

  double cost = 0;

  void fit(double turns) {
    values_ = {rig_.viewpoint.pitch, rig_.viewpoint.roll, rig_.viewpoint.aim_x_mm / rig_.viewpoint.distance_mm(), 0,
               std::log(turns)};
    for (const double tolerance_px : {4.0, 2.0, 1.0, 0.5}) {
      choose_partners();
      values_ = least_squares(
          values_, 1e-5, [&](const Numbers& values) { return misses(values, tolerance_px); }, 5);
    }
    choose_partners();
    for (const double miss : misses(values_, 0.5)) cost += square(miss);
  }

  Viewpoint viewpoint() const { return viewpoint_of(values_); }
  double turns_in_all() const { return std::exp(values_[4]); }

 private:
  static constexpr size_t kMostTracks = 70;

  Viewpoint viewpoint_of(const Numbers& values) const {
    Viewpoint view = rig_.viewpoint;
    if (!givens_.focal_px) view.log_focal_px += values[3];
    if (!givens_.pitch) view.pitch = values[0];
    view.roll = values[1];
    view.aim_x_mm = values[2] * rig_.viewpoint.distance_mm();
    return view;
  }

  std::vector<Sighting> sightings_of(const Numbers& values, size_t pair, const std::vector<Track>& tracks) const {
    const Camera camera = camera_of(rig_.lens, viewpoint_of(values));
    const std::array cameras = {camera, in_vessel_frame(camera, {}, {pairs_[pair].turn * std::exp(values[4])})};
    std::vector<Sighting> sightings;
    for (const Track& track : tracks) sightings.push_back(sight(track, cameras));
    return sightings;
  }

  /// Picks tracks that follow each other in height, two by two.
  void choose_partners() {
    chosen_.assign(pairs_.size(), {});
    for (size_t pair = 0; pair < pairs_.size(); ++pair) {
      const std::vector<Sighting> seen = sightings_of(values_, pair, pairs_[pair].tracks);
      std::vector<size_t> order(seen.size());
      std::iota(order.begin(), order.end(), 0);
      std::sort(order.begin(), order.end(), [&](size_t a, size_t b) { return seen[a].y_mm < seen[b].y_mm; });
      const size_t couples = std::min(seen.size(), kMostTracks) / 2;
      for (size_t i = 0; i < 2 * couples; ++i)
        chosen_[pair].push_back(pairs_[pair].tracks[order[i / 2 * seen.size() / couples + i % 2]]);
    }
  }

  Numbers misses(const Numbers& values, double tolerance_px) const {
    // These keep what the tracks cannot tell, such as a long lens's length, from drifting.
    // A smaller turn looks much like a nearer, steeper camera, so it matters that a pass is at least one turn.
    Numbers all = {values[0] - rig_.viewpoint.pitch, 2 * values[3], 300 * std::min(values[4], 0.0)};
    for (size_t pair = 0; pair < pairs_.size(); ++pair) {
      const std::vector<Sighting> seen = sightings_of(values, pair, chosen_[pair]);
      for (size_t i = 0; i < seen.size(); ++i) {
        all.push_back(robust(seen[i].miss_px / tolerance_px));
        if (i % 2 == 0) continue;
        const double px_per_mm = std::max(seen[i].move_px_per_mm, seen[i - 1].move_px_per_mm);
        all.push_back(robust((seen[i].radius_mm - seen[i - 1].radius_mm) * px_per_mm / tolerance_px));
      }
    }
    return all;
  }

  const Rig& rig_;
  const Givens& givens_;
  const std::vector<TrackedPair>& pairs_;
  std::vector<std::vector<Track>> chosen_;
  Numbers values_;
};

}  // namespace

std::vector<FramePair> aim_by_motion(const Survey& survey, const Givens& givens, Rig& rig) {
  const std::vector<TrackedPair> pairs = track_details(survey.passes[0]);
  if (pairs.size() < kLeastPairs) return {};
  std::vector<double> columns;
  for (const TrackedPair& pair : pairs) {
    for (const Track& track : pair.tracks) columns.push_back((track[0].x + track[1].x) / 2);
  }
  rig.viewpoint.aim_x_mm = (rig.lens.centre_px.x - median(columns)) / rig.viewpoint.px_per_mm();
  std::vector<Aiming> fits(2, Aiming(rig, givens, pairs));
  parallel_for(2, [&](int i) { fits[i].fit(1 + i); });
  const Aiming& best = fits[fits[1].cost < fits[0].cost ? 1 : 0];
  rig.viewpoint = best.viewpoint();
  std::vector<FramePair> used;
  for (const TrackedPair& pair : pairs)
    used.push_back({{pair.key, pair.key + 1}, {Pose{}, Pose{pair.turn * best.turns_in_all()}}});
  return used;
}

}  // namespace milkink
