#include "preview/offline/world.h"

#include <map>

#include "core/base/parallel.h"
#include "core/optics/layer.h"
#include "preview/scene/texture.h"

namespace milkink {
namespace {

/// The floor lies a hair below y = 0, so that what stands on it has a face of its own there.
constexpr float kFloorMm = -0.01F, kUnderFloorMm = -0.1F;
/// Rougher metal spreads light too widely to focus it.
constexpr float kRoughestTarget = 0.45F;

Bsdf coat_of(const Surface& surface) {
  if (surface.reflectance > 0) return {.mirror = vec3(surface.reflectance), .law = Bsdf::kSchlick};
  return {.mirror = vec3(1), .law = Bsdf::kFresnel, .eta = surface.ior};
}

float coat_mean_of(const Surface& surface) {
  constexpr int kSteps = 64;
  float sum = 0;
  for (int i = 0; i < kSteps && surface.finish == Finish::kGlossy; ++i) {
    const float cosine = (static_cast<float>(i) + 0.5F) / kSteps;
    sum += 2 * cosine * specular_shares(coat_of(surface), cosine).mirror.x / kSteps;
  }
  return std::min(sum, 0.9999F);
}

vec3 mapped_normal(const Hit& hit, vec3 texel) {
  const auto unit_tangent = [&](vec3 along) {
    const vec3 tangent = along - glm::dot(along, hit.normal) * hit.normal;
    return tangent / std::max(glm::length(tangent), 1e-18F);
  };
  const vec3 local = 2.0F * texel - 1.0F;
  return glm::normalize(local.x * unit_tangent(hit.along_u) - local.y * unit_tangent(hit.along_v) +
                        std::max(local.z, 0.01F) * hit.normal);
}

Bsdf meet_surface(const Surface& surface, float coat_mean, const Hit& hit, vec3 incoming) {
  const auto look_up = [&](const Texture& texture) { return sample_tiled(*texture.image, hit.uv * surface.tiles); };
  const vec3 colour = surface.texture ? surface.colour * glm::min(look_up(surface.texture), 1.0F) : surface.colour;
  Bsdf bsdf = surface.finish == Finish::kGlossy ? coat_of(surface) : Bsdf{};
  bsdf.normal = surface.normal_map ? mapped_normal(hit, look_up(surface.normal_map)) : hit.normal;
  if (glm::dot(bsdf.normal, incoming) >= 0) bsdf.normal = hit.face;
  if (surface.finish == Finish::kMatte) {
    bsdf.diffuse = colour;
    return bsdf;
  }
  bsdf.alpha = alpha_of(surface.roughness);
  if (surface.finish == Finish::kGlass) {
    bsdf.law = Bsdf::kFresnel, bsdf.mirror = vec3(1), bsdf.clear = colour;
    bsdf.eta = hit.front ? surface.ior : 1 / surface.ior;
    return bsdf;
  }
  if (surface.specular_map) bsdf.gloss = std::min(look_up(surface.specular_map).r, 1.0F);
  if (surface.finish == Finish::kMetal) {
    bsdf.law = Bsdf::kSchlick, bsdf.mirror = colour;
  } else {
    bsdf.coat_mean = coat_mean * bsdf.gloss;
    bsdf.diffuse = colour * (1 - specular_shares(bsdf, -glm::dot(incoming, bsdf.normal)).mirror.x);
  }
  return bsdf;
}

/// `u` runs from blue to red. The path takes that wavelength's colour, which averages to white.
float dispersed_ior(const Vessel& vessel, float u, Path& path) {
  if (!path.dispersed) {
    const float red = std::clamp(3 * u - 1.5F, 0.0F, 1.0F), blue = std::clamp(1.5F - 3 * u, 0.0F, 1.0F);
    path.weight *= 3.0F * vec3(red, 1 - red - blue, blue);
    path.dispersed = true;
  }
  return ior_at(vessel, glm::mix(0.43F, 0.66F, u));
}

Body body_of(const Vessel& vessel) {
  Body body{.shells = shells_of(vessel), .rotation = rotation_of(vessel.placement)};
  body.lathe = Lathe(body.shells.parts());
  body.turned = body.rotation != mat3(1) || vessel.placement.scale != 1;
  return body;
}

}  // namespace

World::World(Scene scene) : scene_(std::move(scene)), bodies_(scene_.vessels.size()) {
  parallel_for(static_cast<int>(bodies_.size()), [&](int i) { bodies_[i] = body_of(scene_.vessels[i]); });
  std::map<const Material*, std::shared_ptr<const LayerMaps>> packed;
  std::vector<Bounds> boxes(bodies_.size());
  for (int i = 0; i < std::ssize(bodies_); ++i) {
    for (const vec3 point : hull(i)) boxes[i].add(point);
    auto& maps = packed[scene_.vessels[i].material.get()];
    if (!maps) maps = std::make_shared<LayerMaps>(*scene_.vessels[i].material);
    bodies_[i].maps = maps;
  }
  body_tree_ = BoxTree(boxes);
  if (!scene_.objects.empty()) objects_.emplace(scene_.objects);
  coat_means_.push_back(scene_.floor ? coat_mean_of(scene_.floor->surface) : 0);
  for (const Object& object : scene_.objects) coat_means_.push_back(coat_mean_of(object.surface));
}

bool World::is_target(int thing) const {
  if (thing < std::ssize(bodies_)) return thing >= 0;
  const Surface& surface = scene_.objects[thing - bodies_.size()].surface;
  return surface.finish == Finish::kGlass || (surface.finish == Finish::kMetal && surface.roughness <= kRoughestTarget);
}

std::vector<vec3> World::hull(int thing) const {
  std::vector<vec3> points;
  const auto add_cylinder = [&](float radius_mm, float bottom_mm, float top_mm) {
    constexpr int kSides = 16;
    for (int i = 0; i < 2 * kSides; ++i) {
      points.emplace_back(
          revolve({radius_mm / std::cos(kPi / kSides), i < kSides ? bottom_mm : top_mm}, kTurn * i / kSides));
    }
  };
  const Object* object = is_vessel(thing) ? nullptr : &scene_.objects[thing - bodies_.size()];
  if (object == nullptr) {
    const Lathe& lathe = bodies_[thing].lathe;
    add_cylinder(lathe.radius_mm(), lathe.bottom_mm(), lathe.top_mm());
  } else if (object->shape == Shape::kSphere) {
    const float radius_mm = object->size_mm.x / 2, side_mm = radius_mm * std::tan(kPiF / 8);
    add_cylinder(radius_mm, -side_mm, side_mm);
    add_cylinder(side_mm, -radius_mm, radius_mm);
  } else {
    points = Bounds{object->mesh->low, object->mesh->high}.corners();
  }
  const Placement& placement = object == nullptr ? scene_.vessels[thing].placement : object->placement;
  const mat3 linear = rotation_of(placement) * placement.scale;
  for (vec3& point : points) point = placement.position_mm + linear * point;
  return points;
}

inline Ray World::into_vessel(int vessel, const Ray& ray) const {
  const Placement& placement = scene_.vessels[vessel].placement;
  const Body& body = bodies_[vessel];
  const vec3 origin = ray.origin - placement.position_mm;
  if (!body.turned) return {origin, ray.direction};
  return {(origin * body.rotation) / placement.scale, ray.direction * body.rotation};
}

inline void World::describe(int vessel, const LatheHit& found, Hit& hit) const {
  const Placement& placement = scene_.vessels[vessel].placement;
  const Body& body = bodies_[vessel];
  const float side = found.from_front ? 1 : -1;
  hit.thing = vessel, hit.part = found.part, hit.front = found.from_front;
  hit.distance_mm = found.distance_mm * placement.scale;
  hit.point = found.point, hit.normal = side * found.normal, hit.face = side * found.span_normal;
  hit.uv = {found.part == Shells::kLayer ? turn_of(found.point) : 0, found.v};
  if (body.turned) {
    hit.point = placement.scale * (body.rotation * hit.point);
    hit.normal = body.rotation * hit.normal, hit.face = body.rotation * hit.face;
  }
  hit.point += placement.position_mm;
  hit.clearance_mm = placement.scale * body.lathe.clearance_mm() + 3e-7F * max_channel(glm::abs(placement.position_mm));
}

inline float World::floor_distance(const Ray& ray) const {
  if (!scene_.floor || (ray.origin.y > kUnderFloorMm ? ray.direction.y >= 0 : ray.direction.y <= 0)) return kNoHit;
  const float t = std::max((kFloorMm - ray.origin.y) / ray.direction.y, 0.0F);
  const vec2 at(ray.origin.x + t * ray.direction.x, ray.origin.z + t * ray.direction.z);
  const Floor& floor = *scene_.floor;
  return at.x >= floor.low_mm.x && at.x <= floor.high_mm.x && at.y >= floor.low_mm.y && at.y <= floor.high_mm.y
             ? t
             : kNoHit;
}

Hit World::floor_point(vec2 xz_mm) const {
  const vec3 up(0, 1, 0);
  return {Hit::kFloor, 0, 0, {xz_mm.x, kFloorMm, xz_mm.y}, up, up, true, xz_mm * 1e-3F, {1, 0, 0}, {0, 0, 1}, 0};
}

Hit World::layer_point(int vessel, vec2 uv, bool front) const {
  Hit hit;
  describe(vessel, bodies_[vessel].lathe.surface_at(Shells::kLayer, uv, front), hit);
  return hit;
}

[[gnu::flatten]] void World::intersect(const Ray& ray, Hit& hit) const {
  hit.thing = Hit::kNothing;
  hit.distance_mm = floor_distance(ray);
  body_tree_.any(ray, hit.distance_mm, [&](int i) {
    const Ray local = into_vessel(i, ray);
    const float limit_mm =
        bodies_[i].turned ? std::min(hit.distance_mm / scene_.vessels[i].placement.scale, kNoHit) : hit.distance_mm;
    if (const auto found = bodies_[i].lathe.intersect(local.origin, local.direction, limit_mm))
      describe(i, *found, hit);
    return false;
  });
  if (objects_) objects_->intersect(ray, static_cast<int>(bodies_.size()), hit);
  if (hit || hit.distance_mm >= kNoHit) return;
  const float t = hit.distance_mm;
  hit = floor_point({ray.origin.x + t * ray.direction.x, ray.origin.z + t * ray.direction.z});
  hit.distance_mm = t, hit.front = ray.direction.y < 0;
}

bool World::blocks(const Ray& ray, float limit_mm) const {
  if (floor_distance(ray) < limit_mm) return true;
  const auto in_the_way = [&](int i) {
    const Ray local = into_vessel(i, ray);
    const float local_mm = std::min(limit_mm / scene_.vessels[i].placement.scale, kNoHit);
    return bodies_[i].lathe.blocks(local.origin, local.direction, local_mm);
  };
  return body_tree_.any(ray, limit_mm, in_the_way) || (objects_ && objects_->blocks(ray, limit_mm));
}

inline Bsdf World::meet_vessel(const Hit& hit, Path& path, Sampler& sampler) const {
  const Vessel& vessel = scene_.vessels[hit.thing];
  const Body& body = bodies_[hit.thing];
  const bool wet =
      vessel.filling != Filling::kEmpty && (hit.part != Shells::kGlass || hit.uv.y < body.shells.lip_v) &&
      (hit.part == Shells::kLiquid || into_vessel(hit.thing, {hit.point, hit.normal}).origin.y < body.shells.level_mm);
  const bool on_glass = hit.part == Shells::kGlass || (hit.part == Shells::kLayer && body.shells.fused);
  const float glass = on_glass && vessel.abbe > 0 ? dispersed_ior(vessel, sampler.wavelength(), path) : vessel.ior;
  const float cavity = wet ? liquid_ior(vessel.filling) : 1;
  // The indices at the surface's front and back.
  vec2 sides(cavity, glass);
  if (hit.part == Shells::kLayer) sides = {on_glass ? glass : vessel.material->opaque ? 1 : cavity, cavity};
  if (hit.part == Shells::kLiquid) sides = {1, cavity};
  if (vessel.absorption_per_mm != vec3(0) && on_glass && hit.front == (hit.part == Shells::kLayer)) {
    path.weight *= glm::exp(-hit.distance_mm * vessel.absorption_per_mm);
  }

  Bsdf bsdf;
  bsdf.normal = glm::dot(hit.normal, path.ray.direction) < 0 ? hit.normal : hit.face;
  bsdf.ior = hit.front ? sides.x : sides.y;
  bsdf.eta = (hit.front ? sides.y : sides.x) / bsdf.ior;
  const bool backed = wet && is_opaque(vessel.filling);
  if (hit.part == Shells::kLayer) {
    const LayerMaps::Texel texel = body.maps->at(body.map_uv(hit.uv));
    if (vessel.material->opaque) {
      bsdf.diffuse = texel.diffuse;
    } else if (backed) {
      bsdf.diffuse = layer_over_liquid(texel.diffuse, texel.transmission, liquid_reflectance(vessel.filling));
    } else {
      const LayerLobes lobes = layer_lobes(texel.diffuse, texel.transmission, texel.reflection, vessel.backlight,
                                           -glm::dot(bsdf.normal, path.ray.direction), bsdf.eta);
      bsdf.law = Bsdf::kFixed, bsdf.diffuse = lobes.diffuse, bsdf.backlight = lobes.backlight;
      bsdf.mirror = lobes.mirror, bsdf.clear = lobes.clear;
    }
    return bsdf;
  }
  if (backed && hit.part == Shells::kLiquid) {
    static const Surface milk{.finish = Finish::kGlossy,
                              .colour = vec3(liquid_reflectance(Filling::kMilk)),
                              .ior = liquid_ior(Filling::kMilk)};
    static const float coat_mean = coat_mean_of(milk);
    bsdf = meet_surface(milk, coat_mean, hit, path.ray.direction);
    bsdf.diffuse *= liquid_reflectance(vessel.filling) / milk.colour.x;
  } else if (backed && body.shells.layer.empty()) {
    bsdf.diffuse = vec3(liquid_reflectance(vessel.filling));
  } else {
    bsdf.law = Bsdf::kFresnel, bsdf.mirror = bsdf.clear = vec3(1);
    if (hit.part == Shells::kGlass && hit.uv.y >= body.shells.lip_v) bsdf.alpha = alpha_of(vessel.roughness);
  }
  return bsdf;
}

[[gnu::flatten]] Bsdf World::meet(const Hit& hit, Path& path, Sampler& sampler) const {
  if (is_vessel(hit.thing)) return meet_vessel(hit, path, sampler);
  if (hit.thing == Hit::kFloor) {
    return hit.front ? meet_surface(scene_.floor->surface, coat_means_.front(), hit, path.ray.direction) : Bsdf{};
  }
  const size_t object = hit.thing - bodies_.size();
  return meet_surface(scene_.objects[object].surface, coat_means_[object + 1], hit, path.ray.direction);
}

}  // namespace milkink
