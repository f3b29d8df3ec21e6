#include "preview/offline/beams.h"

namespace milkink {
namespace {

constexpr size_t kMostBeams = 30000;
constexpr int kTrials = 64;

/// Points or, for a far source, directions from which it shines, whose hull holds all of them.
std::array<vec3, 4> corners_of(const Source& source, const mat3& frame) {
  const Light& light = source.light;
  std::array<vec3, 4> corners;
  for (int i = 0; i < 4; ++i) {
    const vec2 side(i % 2 == 0 ? -1 : 1, i < 2 ? -1 : 1);
    if (source.is_far()) {
      corners[i] = frame * vec3(side * source.spread, -std::sqrt(1 - square(source.spread)));
    } else if (light.kind == LightKind::kArea) {
      corners[i] = light.position_mm + source.frame * vec3(side * light.size_mm / 2.0F, 0);
    } else {
      corners[i] = light.position_mm + frame * vec3(side * light.radius_mm, 0);
    }
  }
  return corners;
}

/// Where a narrow spot's light crosses the plane through `centre` across the frame's z, in that frame.
std::optional<Bounds> cone_footprint(const Source& source, vec3 centre, const mat3& frame) {
  if (source.light.kind != LightKind::kSpot || source.light.angle_deg > 90) return {};
  const float slope = std::tan(radians(source.light.angle_deg) / 2);
  Bounds footprint;
  for (const vec3 corner : corners_of(source, frame)) {
    for (const vec2 side : {vec2(-1, -1), vec2(-1, 1), vec2(1, -1), vec2(1, 1)}) {
      const vec3 at = (corner - centre) * frame, along = (source.frame * vec3(slope * side, 1)) * frame;
      if (along.z < 0.1F) return {};
      footprint.add(at - along * (at.z / along.z));
    }
  }
  return footprint;
}

}  // namespace

Beams::Beam Beams::aim(const Source& source, std::optional<int> thing, const std::vector<vec3>& hull) {
  Bounds bounds;
  for (const vec3 point : hull) bounds.add(point);
  Beam beam{.source = &source, .thing = thing, .centre = bounds.centre()};
  for (const vec3 point : hull) beam.radius_mm = std::max(beam.radius_mm, glm::distance(point, beam.centre));
  if (source.is_environment || (!source.is_far() && source.light.position_mm == beam.centre)) return beam;
  beam.frame = source.is_far() ? source.frame : frame_towards(source.light.position_mm, beam.centre);
  vec2 low(kNoHit), high(-kNoHit);
  for (const vec3 corner : corners_of(source, beam.frame)) {
    for (const vec3 point : hull) {
      const vec3 at = (point - beam.centre) * beam.frame,
                 along = (source.is_far() ? -corner : point - corner) * beam.frame;
      if (along.z < 0.3F * glm::length(along) || (!source.is_far() && along.z <= at.z)) return beam;
      const vec2 crossing = vec2(at) - vec2(along) * (at.z / along.z);
      low = glm::min(low, crossing), high = glm::max(high, crossing);
    }
  }
  if (const auto cone = cone_footprint(source, beam.centre, beam.frame)) {
    low = glm::max(low, vec2(cone->low)), high = glm::max(low, glm::min(high, vec2(cone->high)));
  }
  beam.low = low, beam.size = high - low, beam.open = false;
  return beam;
}

Beams::Beams(const World& world, const Emitters& lights)
    : world_(world), lights_(lights), bounds_(bounds_of(world.scene())) {
  std::vector<int> targets;
  for (int thing = 0; thing < world.thing_count(); ++thing) {
    if (world.is_target(thing)) targets.push_back(thing);
  }
  if (targets.size() * lights.sources().size() > kMostBeams) {
    Bounds all;
    for (const int thing : targets) {
      for (const vec3 point : world.hull(thing)) all.add(point);
    }
    for (const Source& source : lights.sources()) beams_.push_back(aim(source, {}, all.corners()));
  } else {
    for (const int thing : targets) {
      const std::vector<vec3> hull = world.hull(thing);
      for (const Source& source : lights.sources()) beams_.push_back(aim(source, thing, hull));
    }
  }
  // Photons are shared out by power, so that all are about as strong.
  std::vector<double> powers;
  double total = 0;
  for (const Beam& beam : beams_) {
    double sum = 0;
    for (int i = 0; i < kTrials; ++i) {
      const Sampler sampler(i, 1);
      sum += max_channel(launch(beam, sampler.start(), sampler.source()).second);
    }
    powers.push_back(sum);
    total += sum;
  }
  // A beam that the trials found dark still gets a few: they may have missed a narrow spot.
  const double least = std::max(0.02 * total / static_cast<double>(beams_.size()), 1e-30);
  shares_.push_back(0);
  for (const double power : powers) shares_.push_back(shares_.back() + std::max(power, least));
  const double sum = shares_.back();
  for (double& share : shares_) share /= sum;
}

std::pair<Ray, vec3> Beams::launch(const Beam& beam, vec2 across, vec2 on_source) const {
  const Source& source = *beam.source;
  const vec3 through = beam.centre + beam.frame * vec3(beam.low + across * beam.size, 0);
  const float area_mm2 = beam.size.x * beam.size.y;
  if (source.is_far()) {
    const Arrival arrival = lights_.arrival(source, beam.centre, on_source);
    const vec3 point =
        beam.open ? beam.centre + frame_about(arrival.direction) * vec3(beam.radius_mm * on_disc(across), 0) : through;
    const float seen_mm2 =
        beam.open ? kPiF * square(beam.radius_mm) : -area_mm2 * glm::dot(arrival.direction, beam.frame[2]);
    const float clear_mm = glm::distance(point, bounds_.centre()) + 1.1F * bounds_.radius();
    const vec3 origin = point + clear_mm * arrival.direction;
    // Beyond all things, only the floor can be in the way.
    const bool shaded = arrival.direction.y < 0 && world_.blocks({origin, arrival.direction}, kNoHit);
    return {{origin, -arrival.direction}, shaded ? vec3(0) : arrival.irradiance * seen_mm2};
  }
  if (beam.open) {
    const vec3 direction = any_direction(across);
    return {{Emitters::point_on(source, direction, on_source), direction},
            Emitters::intensity(source, direction) * (4e6F * kPiF)};
  }
  const vec3 origin = Emitters::point_on(source, beam.frame[2], on_source);
  const float distance_mm = glm::distance(through, origin);
  const vec3 direction = (through - origin) / distance_mm;
  const float solid_angle = area_mm2 * glm::dot(direction, beam.frame[2]) / square(distance_mm);
  return {{origin, direction}, Emitters::intensity(source, direction) * (1e6F * solid_angle)};
}

Emission Beams::emit(const Sampler& sampler) const {
  vec2 across = sampler.start();
  const size_t i = std::upper_bound(shares_.begin() + 1, shares_.end() - 1, across.x) - shares_.begin() - 1;
  const double share = shares_[i + 1] - shares_[i];
  across.x = static_cast<float>((across.x - shares_[i]) / share);
  const auto [ray, power] = launch(beams_[i], across, sampler.source());
  return {ray, power / static_cast<float>(share), beams_[i].thing};
}

}  // namespace milkink
