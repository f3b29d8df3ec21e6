#include "preview/scene/scene.h"

#include "core/optics/lathe.h"

namespace milkink {
namespace {

mat3 turn_about(int axis, float angle_deg) {
  const int a = (axis + 1) % 3, b = (axis + 2) % 3;
  mat3 turn(1);
  turn[a][a] = turn[b][b] = std::cos(radians(angle_deg));
  turn[a][b] = std::sin(radians(angle_deg));
  turn[b][a] = -turn[a][b];
  return turn;
}

}  // namespace

mat3 rotation_of(const Placement& placement) {
  const vec3 angles = placement.rotation_deg;
  return turn_about(1, angles.y) * turn_about(2, angles.z) * turn_about(0, angles.x);
}

Vessel vessel_of(Material material, const fs::path& folder) {
  Vessel vessel;
  vessel.folder = folder;
  vessel.ior = static_cast<float>(material.ior);
  vessel.backlight = static_cast<float>(material.backlight);
  vessel.material = std::make_shared<const Material>(std::move(material));
  return vessel;
}

float ior_at(const Vessel& vessel, float wavelength_um) {
  constexpr float kBlueUm = 0.4861F, kYellowUm = 0.5876F, kRedUm = 0.6563F;
  const float bend = (1 / square(wavelength_um) - 1 / square(kYellowUm)) / (1 / square(kBlueUm) - 1 / square(kRedUm));
  return vessel.ior + (vessel.abbe > 0 ? (vessel.ior - 1) / vessel.abbe * bend : 0);
}

Light light_at(Light light, double time_s) {
  const vec3 arm = light.position_mm - light.target_mm;
  // The phase comes from where the light starts, so that repeated lights do not bob in step.
  const double phase = 0.013 * light.position_mm.x + 0.029 * light.position_mm.z;
  light.position_mm = light.target_mm + turn_about(1, static_cast<float>(light.orbit_deg_per_s * time_s)) * arm;
  light.position_mm.y += light.bob_mm * static_cast<float>(std::sin(1.5 * time_s + phase) - std::sin(phase)) / 2;
  return light;
}

float spot_falloff(const Light& light, float cos_off_axis) {
  const float half = radians(light.angle_deg) / 2, outer = std::cos(half);
  return glm::smoothstep(outer, std::max(std::cos(half * (1 - light.softness)), outer + 1e-6F), cos_off_axis);
}

vec3 environment_radiance(const Environment& environment, vec3 direction) {
  if (!environment.picture) {
    const vec3 far = direction.y > 0 ? environment.zenith : environment.ground;
    return environment.strength * glm::mix(far, environment.horizon, square(1 - std::abs(direction.y)));
  }
  const vec2 uv(1 - turn_of(direction) + environment.rotation_deg / 360,
                2 * turn_of({std::sqrt(square(direction.x) + square(direction.z)), 0, direction.y}));
  return std::isnan(uv.x + uv.y) ? vec3(0) : environment.strength * sample_map(*environment.picture.image, uv);
}

vec3 environment_direction(const Environment& environment, double u, double y) {
  const double angle = kTurn * (u - 0.5 - environment.rotation_deg / 360), r = std::sqrt(std::max(1 - y * y, 0.0));
  return {r * std::sin(angle), y, -r * std::cos(angle)};
}

std::vector<vec3> Bounds::corners() const {
  std::vector<vec3> points(8);
  for (int i = 0; i < 8; ++i) points[i] = glm::mix(low, high, vec3(i & 1, (i >> 1) & 1, i >> 2));
  return points;
}

float pixel_angle_of(const View& view) {
  return 2 * std::tan(radians(view.fov_deg) / 2) / static_cast<float>(view.size.y);
}

mat3 frame_towards(vec3 from, vec3 to, vec3 up) {
  const vec3 forwards = glm::normalize(to - from);
  vec3 right = glm::cross(forwards, glm::normalize(up));
  if (glm::length(right) < 1e-5F)
    right = glm::cross(forwards, std::abs(forwards.z) < 0.9F ? vec3(0, 0, -1) : vec3(0, 1, 0));
  right = glm::normalize(right);
  return {right, glm::cross(right, forwards), forwards};
}

namespace {

Bounds placed(const Bounds& box, const Placement& placement) {
  const mat3 rotation = rotation_of(placement);
  Bounds bounds;
  for (const vec3 corner : box.corners()) bounds.add(placement.position_mm + placement.scale * (rotation * corner));
  return bounds;
}

}  // namespace

Bounds bounds_of(const Vessel& vessel) {
  Bounds box;
  for (const dvec2 point : vessel.material->outer.points()) {
    box.add(vec3(point.x, point.y, point.x));
    box.add(vec3(-point.x, point.y, -point.x));
  }
  return placed(box, vessel.placement);
}

Bounds bounds_of(const Object& object) { return placed({object.mesh->low, object.mesh->high}, object.placement); }

Bounds bounds_of(const Scene& scene) {
  Bounds bounds;
  for (const Vessel& vessel : scene.vessels) bounds.add(bounds_of(vessel));
  for (const Object& object : scene.objects) bounds.add(bounds_of(object));
  return bounds.empty() ? Bounds{{-100, 0, -100}, {100, 200, 100}} : bounds;
}

}  // namespace milkink
