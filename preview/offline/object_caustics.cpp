#include "preview/offline/object_caustics.h"

#include "core/base/parallel.h"
#include "preview/offline/world.h"

namespace milkink {
namespace {

constexpr ivec2 kSize(1024, 512), kReachSize(512, 256);
constexpr float kSignificance = 1.7F;

/// Of the vessels, or with none of the objects that focus light.
vec3 centre_of_glass(const World& world) {
  const Scene& scene = world.scene();
  Bounds bounds;
  for (const Vessel& vessel : scene.vessels) bounds.add(bounds_of(vessel));
  for (int i = 0; scene.vessels.empty() && i < std::ssize(scene.objects); ++i) {
    if (world.is_target(i)) bounds.add(bounds_of(scene.objects[i]));
  }
  return bounds.centre();
}

/// To the first object that scatters light, or 0.
float distance_to_receiver(const World& world, Ray ray) {
  const vec3 start = ray.origin;
  for (int step = 0; step < kMostBounces; ++step) {
    const Hit hit = world.intersect(ray);
    if (hit.thing < 0) break;
    if (!world.is_target(hit.thing)) return glm::distance(start, hit.point);
    ray = hit.leave(ray.direction, true);
  }
  return 0;
}

/// Each cell's reach is a little either side of what its middle sees.
Grid<vec2> reach_from(const World& world, vec3 centre_mm) {
  Grid<vec2> reach(kReachSize.x, kReachSize.y);
  parallel_for(reach.height, [&](int row) {
    const double y = 1 - (2.0 * row + 1) / reach.height;
    for (int x = 0; x < reach.width; ++x) {
      const vec3 direction = revolve({std::sqrt(1 - y * y), y}, kTurn * (x + 0.5) / reach.width);
      reach(x, row) = distance_to_receiver(world, {centre_mm, direction}) * vec2(0.8F, 1.2F);
    }
  });
  return reach;
}

}  // namespace

ObjectCaustics::ObjectCaustics(const World& world) : world_(world), centre_mm_(centre_of_glass(world)) {}

void ObjectCaustics::add(const PhotonCloud::Landing& landing, float half) {
  const float distance_mm = glm::distance(landing.point, centre_mm_);
  const vec3 direction = (landing.point - centre_mm_) / distance_mm;
  const float facing = -glm::dot(direction, landing.normal);
  const int first_surface = PhotonCloud::surface_of({.thing = static_cast<int>(world_.bodies().size())});
  if (landing.surface < first_surface || !(facing > 0)) return;
  if (map_.empty()) {
    // Every texel has the same solid angle.
    map_ = {std::vector(kSize.x, static_cast<float>(kTurn / kSize.x)), std::vector(kSize.y, 2.0F / kSize.y), true};
    reach_mm_ = reach_from(world_, centre_mm_);
  }
  const vec2 uv(turn_of(direction), (1 - direction.y) / 2);
  const ivec2 cell = glm::clamp(ivec2(uv * vec2(kReachSize)), ivec2(0), kReachSize - 1);
  if (distance_mm > reach_mm_(cell.x, cell.y).y) return;
  map_.add(map_.texel_at(uv), landing.power * (facing / square(distance_mm)), half);
}

ObjectCaustics::Maps ObjectCaustics::resolve(long photons) const {
  if (map_.empty()) return {};
  const auto count = static_cast<float>(photons);
  return {centre_mm_, map_.resolve(1 / count, kSignificance, count).fine, reach_mm_};
}

}  // namespace milkink
