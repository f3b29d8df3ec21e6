#include "preview/realtime/window/handling.h"

#include "core/image/colour.h"
#include "preview/realtime/passes/eye.h"

namespace milkink {
namespace {

constexpr float kSteepestDeg = 89;

/// With a length of 1 along the camera's axis.
vec3 ray_at(const View& camera, vec2 place) { return eye_of(camera, camera.size).ray_at({place.x, 1 - place.y}); }

vec3 in_camera_axes(const View& camera, vec3 point_mm) {
  return (point_mm - camera.position_mm) * eye_of(camera, camera.size).axes;
}

}  // namespace

vec3 swung(vec3 position_mm, vec3 centre_mm, vec2 angles_deg) {
  const vec3 arm = position_mm - centre_mm;
  const float azimuth = std::atan2(arm.x, arm.z) + radians(angles_deg.x);
  const float rise_deg = degrees(std::atan2(arm.y, std::hypot(arm.x, arm.z))) + angles_deg.y;
  const float rise = radians(std::clamp(rise_deg, -kSteepestDeg, kSteepestDeg));
  return centre_mm + glm::length(arm) * vec3(revolve({std::cos(rise), std::sin(rise)}, azimuth));
}

View orbited(View camera, vec2 angles_deg, bool above_floor) {
  const vec3 position_mm = swung(camera.position_mm, camera.target_mm, angles_deg);
  const bool sinks = above_floor && position_mm.y < 0.01F * glm::distance(position_mm, camera.target_mm);
  camera.position_mm =
      sinks && angles_deg.y < 0 ? swung(camera.position_mm, camera.target_mm, {angles_deg.x, 0}) : position_mm;
  camera.up = {0, 1, 0};
  return camera;
}

View panned(View camera, vec2 from, vec2 to) {
  const vec3 move_mm = move_in_depth(camera, camera.target_mm, from, to);
  camera.position_mm -= move_mm;
  camera.target_mm -= move_mm;
  return camera;
}

View zoomed(View camera, float steps, float scene_radius_mm) {
  const vec3 arm = camera.position_mm - camera.target_mm;
  const float distance_mm = glm::length(arm);
  const float wanted_mm =
      std::clamp(distance_mm * std::pow(0.9F, steps), std::min(0.02F * scene_radius_mm, distance_mm),
                 std::max(200 * scene_radius_mm, distance_mm));
  camera.position_mm = camera.target_mm + arm * (wanted_mm / distance_mm);
  return camera;
}

std::optional<vec2> place_of(const View& camera, vec3 point_mm) {
  const vec3 local = in_camera_axes(camera, point_mm);
  if (local.z >= 0) return {};
  return 0.5F + vec2(local.x, -local.y) / (-local.z * vec2(eye_of(camera, camera.size).lens));
}

vec3 move_in_depth(const View& camera, vec3 point_mm, vec2 from, vec2 to) {
  return (ray_at(camera, to) - ray_at(camera, from)) * -in_camera_axes(camera, point_mm).z;
}

vec3 move_on_level(const View& camera, vec3 point_mm, vec2 from, vec2 to) {
  const vec3 a = ray_at(camera, from), b = ray_at(camera, to);
  const float drop_mm = point_mm.y - camera.position_mm.y;
  // Near the horizon a pixel would be miles, so the thing only moves sideways.
  if (std::min(a.y * glm::sign(drop_mm), b.y * glm::sign(drop_mm)) < 0.03F) {
    return move_in_depth(camera, point_mm, from, {to.x, from.y}) * vec3(1, 0, 1);
  }
  return drop_mm * (b / b.y - a / a.y);
}

std::optional<Picked> pick(const Scene& scene, vec2 place) {
  const vec3 origin = scene.camera.position_mm, ray = ray_at(scene.camera, place);
  std::optional<Picked> picked;
  float nearest = 1e30F;
  const int vessels = static_cast<int>(scene.vessels.size());
  for (int i = 0; i < vessels + std::ssize(scene.objects); ++i) {
    const Bounds box = i < vessels ? bounds_of(scene.vessels[i]) : bounds_of(scene.objects[i - vessels]);
    const vec3 a = (box.low - origin) / ray, b = (box.high - origin) / ray;
    const float enter = max_channel(glm::min(a, b)), leave = -max_channel(-glm::max(a, b));
    if (enter > 0 && enter <= leave && enter < nearest) nearest = enter, picked = {i, origin + enter * ray};
  }
  return picked;
}

Placement& placement_of(Scene& scene, int thing) {
  const int vessels = static_cast<int>(scene.vessels.size());
  return thing < vessels ? scene.vessels[thing].placement : scene.objects[thing - vessels].placement;
}

}  // namespace milkink
