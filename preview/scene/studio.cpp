#include "preview/scene/studio.h"

#include "core/optics/profile.h"

namespace milkink {
namespace {

constexpr float kFilled = 0.88F;  // of the picture, by what is framed

/// A unit vector, with the azimuth from +Z towards +X.
vec3 towards(float azimuth_deg, float elevation_deg) {
  return revolve({std::cos(radians(elevation_deg)), std::sin(radians(elevation_deg))}, radians(azimuth_deg));
}

/// Points on the outsides of everything in the scene.
std::vector<vec3> outline_of(const Scene& scene) {
  std::vector<vec3> points;
  for (const Vessel& vessel : scene.vessels) {
    const Profile& outer = vessel.material->outer;
    const mat3 rotation = rotation_of(vessel.placement) * vessel.placement.scale;
    for (int row = 0; row <= 16; ++row) {
      for (int i = 0; i < 16; ++i) {
        const vec3 point = revolve(outer.point_at(outer.length_mm() * row / 16), kTurn * i / 16);
        points.push_back(vessel.placement.position_mm + rotation * point);
      }
    }
  }
  const auto add_corners = [&](const Bounds& box) {
    for (const vec3 corner : box.corners()) points.push_back(corner);
  };
  for (const Object& object : scene.objects) add_corners(bounds_of(object));
  if (points.empty()) add_corners(bounds_of(scene));
  return points;
}

/// The points, and their shadows on the floor.
std::vector<vec3> with_shadows(std::vector<vec3> points, const Light& light) {
  for (size_t i = 0, count = points.size(); i < count; ++i) {
    const vec3 to_light = light.position_mm - points[i];
    if (points[i].y > 0 && points[i].y < to_light.y)
      points.push_back(points[i] - to_light * (points[i].y / to_light.y));
  }
  return points;
}

Light aimed(LightKind kind, const Bounds& subject, vec3 from, float radii) {
  return {
      .kind = kind, .position_mm = subject.centre() + from * (radii * subject.radius()), .target_mm = subject.centre()};
}

/// A low sun from behind, in a soft pool as from a window, and a pale window in front for the glass to mirror.
void light_sunlit(Scene& scene, const Bounds& subject) {
  constexpr float kSunRadii = 40;
  // From behind, the sun would leave the face of an opaque vessel in shade.
  const auto is_opaque = [](const Vessel& vessel) { return vessel.material->opaque; };
  const bool opaque = !scene.vessels.empty() && std::all_of(scene.vessels.begin(), scene.vessels.end(), is_opaque);
  const vec3 to_sun = opaque ? towards(-42, 36) : towards(-118, 31);
  Light sun = aimed(LightKind::kSpot, subject, to_sun, kSunRadii);
  sun.colour = {1, 0.93F, 0.82F}, sun.strength = 6.0F * square(1e-3F * kSunRadii * subject.radius());
  sun.radius_mm = 0.08F * subject.radius(), sun.angle_deg = 10, sun.softness = 0.95F;
  Light window = aimed(LightKind::kArea, subject, towards(-48, 30), 7);
  window.colour = {0.85F, 0.92F, 1}, window.strength = 7, window.size_mm = vec2(1.3F, 2.6F) * subject.radius();
  scene.lights = {sun, window};
  scene.floor = Floor{.surface = {.colour = {0.72F, 0.70F, 0.67F}}};
  scene.environment = {.zenith = {0.03F, 0.04F, 0.06F}, .horizon = {0.06F, 0.07F, 0.09F}, .ground = vec3(0.06F)};
  scene.camera =
      frame_points({.fov_deg = 26, .size = scene.camera.size}, -towards(0, 27), with_shadows(outline_of(scene), sun));
}

void light_gallery(Scene& scene, const Bounds& subject) {
  const float distance_m = 7e-3F * subject.radius();
  const vec3 to_key = towards(-62, 46);
  Light key = aimed(LightKind::kSpot, subject, to_key, 7), rim = aimed(LightKind::kSpot, subject, towards(140, 52), 7);
  key.colour = {1, 0.93F, 0.82F}, key.strength = 5.5F * square(distance_m), key.angle_deg = 30;
  rim.colour = {0.8F, 0.9F, 1}, rim.strength = 1.6F * square(distance_m), rim.angle_deg = 26;
  key.softness = rim.softness = 0.7F;
  key.radius_mm = rim.radius_mm = 0.04F * subject.radius();
  scene.lights = {key, rim};
  scene.floor = Floor{.surface = {.finish = Finish::kGlossy, .colour = vec3(0.4F), .roughness = 0.12F}};
  scene.environment = {.zenith = vec3(0.02F), .horizon = vec3(0.01F), .ground = vec3(0.005F)};
  scene.camera =
      frame_points({.fov_deg = 24, .size = scene.camera.size}, -towards(0, 20), with_shadows(outline_of(scene), key));
}

void light_lightbox(Scene& scene, const Bounds& subject) {
  scene.lights.clear();
  for (const float azimuth_deg : {-65.0F, 75.0F}) {
    Light panel = aimed(LightKind::kArea, subject, towards(azimuth_deg, 28), 5);
    panel.size_mm = vec2(1.4F, 3.6F) * subject.radius();
    panel.strength = azimuth_deg < 0 ? 6 : 3;
    scene.lights.push_back(panel);
  }
  scene.floor = Floor{.surface = {.colour = vec3(0.8F)}};
  scene.environment = {.zenith = vec3(0.6F), .horizon = vec3(0.6F), .ground = vec3(0.6F)};
  scene.camera = frame_points({.fov_deg = 20, .size = scene.camera.size}, -towards(0, 15), outline_of(scene));
}

}  // namespace

const std::vector<std::string>& studio_names() {
  static const std::vector<std::string> names = {"sunlit", "gallery", "lightbox"};
  return names;
}

View frame_points(View view, vec3 direction, const std::vector<vec3>& points) {
  const mat3 frame = frame_towards(vec3(0), direction);
  const float rise = kFilled * std::tan(radians(view.fov_deg) / 2);
  const vec2 slope(rise * static_cast<float>(view.size.x) / static_cast<float>(view.size.y), rise);
  // Each side of the pyramid of view is pushed in until it touches a point.
  vec2 low(1e30F), high(-1e30F);
  Bounds seen;
  for (const vec3 point : points) {
    const vec3 local = point * frame;
    low = glm::min(low, vec2(local) + slope * local.z);
    high = glm::max(high, vec2(local) - slope * local.z);
    seen.add(local);
  }
  const vec2 depth = (low - high) / (2.0F * slope), middle = (low + high) / 2.0F;
  view.position_mm = frame * vec3(middle, std::min(depth.x, depth.y));
  view.target_mm = frame * vec3(middle, seen.centre().z);
  return view;
}

Scene in_studio(Scene scene, const std::string& studio) {
  const auto name = std::find(studio_names().begin(), studio_names().end(), studio);
  if (name == studio_names().end())
    throw UsageError("There is no studio \"{}\". Choose sunlit, gallery or lightbox.", studio);
  constexpr void (*kStudios[])(Scene&, const Bounds&) = {light_sunlit, light_gallery, light_lightbox};
  kStudios[name - studio_names().begin()](scene, bounds_of(scene));
  return scene;
}

Scene studio_scene(Material material, const std::string& studio, const fs::path& folder) {
  return in_studio({.vessels = {vessel_of(std::move(material), folder)}}, studio);
}

}  // namespace milkink
