#include "calibration/matches.h"

#include "core/base/parallel.h"
#include "core/base/random.h"

namespace milkink {
namespace {

constexpr double kFurthestRound = radians(42.0);
constexpr double kLeastLikeness = 0.75;

/// The next key frame, or one about `turn` further round: on any turn of the table, which closes the circle.
int partner_of(const std::vector<Pose>& poses, int key, double turn, Random& random) {
  if (turn == 0 && key + 1 < std::ssize(poses)) return key + 1;
  const double direction = poses.back().angle > poses[0].angle ? 1 : -1;
  int best = key;
  double least = kTurn;
  for (int other = 0; other < std::ssize(poses); ++other) {
    const double ahead = wrap_angle(direction * (poses[other].angle - poses[key].angle));
    const double miss = std::abs(ahead - turn) + 0.05 * random.uniform();
    if (ahead > 0.01 && miss < least) std::tie(least, best) = std::pair(miss, other);
  }
  return best;
}

}  // namespace

dvec2 place_per_px(const Rig& rig, double outer_y_mm) {
  const auto [radius_mm, slope] = rig.wall.outer.at(outer_y_mm);
  return 1.0 / glm::max(rig.viewpoint.px_per_mm() * dvec2(radius_mm, std::sqrt(1 + slope * slope)), 1e-3);
}

std::optional<Match> match_at(const Survey& survey, const Rig& rig, int pass, std::array<int, 2> keys, LayerPlace place,
                              int top_level) {
  const dvec2 per_px = place_per_px(rig, place.outer_y_mm);
  const double radius_px = 1 / per_px.x;
  if (radius_px < 12 || radius_px < 1.3 * rig.wall.thickness_mm * rig.viewpoint.px_per_mm()) return {};
  while (top_level > 0 && radius_px < (22 << top_level)) --top_level;
  std::array<Camera, 2> cameras;
  for (int i = 0; i < 2; ++i) {
    cameras[i] = frame_camera(rig, pass, rig.passes[pass].poses[keys[i]]);
    const Crossing crossing = crossing_towards(rig.wall, place, cameras[i].eye);
    const double from_ends_mm = std::min(crossing.point.y, rig.wall.outer.height_mm - crossing.point.y);
    if (crossing.cosine < 0.4 || from_ends_mm < 6 * per_px.y + 0.7 * rig.wall.thickness_mm) return {};
  }
  const auto source = [&](int i) {
    return PatchSource{survey.passes[pass].keys[keys[i]].pattern, [&, i](dvec2 at) {
                         return project_layer(rig.wall, cameras[i],
                                              {place.angle + at.x * per_px.x, place.outer_y_mm + at.y * per_px.y});
                       }};
  };
  const auto patch = match_patches(source(0), source(1), top_level, kLeastLikeness);
  if (!patch) return {};
  return Match{pass, keys, place, per_px, *patch};
}

std::vector<Match> match_frames(const Survey& survey, const Rig& rig, int count, double widest_turn, int top_level) {
  std::vector<std::pair<int, int>> frames;
  for (int pass = 0; pass < std::ssize(rig.passes); ++pass) {
    for (int key = 0; rig.passes[pass].moves && key < std::ssize(rig.passes[pass].poses); ++key)
      frames.emplace_back(pass, key);
  }
  return parallel_collect<Match>(static_cast<int>(frames.size()), [&](int i, auto& found) {
    const auto [pass, key] = frames[i];
    const std::vector<Pose>& poses = rig.passes[pass].poses;
    const int tries = count / static_cast<int>(frames.size());
    Random random(count, i);
    for (int k = 0; k < tries; ++k) {
      const int other = partner_of(poses, key, widest_turn * (k % 4) / 3, random);
      const double turn = wrap_angle(poses[other].angle - poses[key].angle), room = kFurthestRound - std::abs(turn) / 2;
      if (other == key || room < 0) continue;
      const double angle = -poses[key].angle - turn / 2 + random.uniform(-room, room);
      const LayerPlace place{angle, rig.wall.outer.height_mm * (k + random.uniform(0, 1)) / tries};
      if (const auto match = match_at(survey, rig, pass, {key, other}, place, top_level)) found.push_back(*match);
    }
  });
}

}  // namespace milkink
