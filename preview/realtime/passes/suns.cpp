#include "preview/realtime/passes/suns.h"

#include "core/image/colour.h"
#include "core/image/resize.h"
#include "core/optics/profile.h"

namespace milkink {
namespace {

constexpr int kWidestPicture = 2048, kMostSuns = 4;
/// A sun is what exceeds this many times the mean radiance, within this angle of a peak.
constexpr float kTimesTheMean = 8, kWidestDeg = 12;
/// One with a smaller share of all the light is left in the picture.
constexpr float kLeastShare = 0.03F;

float solid_angle(int row, ivec2 size) {
  return static_cast<float>(std::sin(kPi * (row + 0.5) / size.y) * (kTurn / size.x) * (kPi / size.y));
}

/// Takes what exceeds `ceiling` near the brightest pixel out of the picture, unless it is less than `least`.
std::optional<Light> take_sun(Image& picture, float ceiling, float least) {
  const auto brightest = std::max_element(picture.pixels.begin(), picture.pixels.end(),
                                          [](vec3 a, vec3 b) { return max_channel(a) < max_channel(b); });
  const auto index = static_cast<int>(brightest - picture.pixels.begin());
  const vec3 peak = direction_of({index % picture.width, index / picture.width}, picture.size());
  std::vector<vec3*> taken;
  dvec3 irradiance(0), towards(0);
  double weight = 0;
  for (int y = 0; y < picture.height; ++y) {
    for (int x = 0; x < picture.width; ++x) {
      if (max_channel(picture(x, y)) <= ceiling) continue;
      const vec3 direction = direction_of({x, y}, picture.size());
      if (glm::dot(direction, peak) < std::cos(radians(kWidestDeg))) continue;
      const vec3 excess = picture(x, y) * (1 - ceiling / max_channel(picture(x, y))) * solid_angle(y, picture.size());
      irradiance += excess;
      towards += glm::normalize(dvec3(direction)) * double{max_channel(excess)};
      weight += max_channel(excess);
      taken.push_back(&picture(x, y));
    }
  }
  if (!(weight > least)) return {};
  for (vec3* pixel : taken) *pixel *= ceiling / max_channel(*pixel);
  // The mean direction of a disc of radius a is 1 - a² / 4 long.
  const double radius = std::max(2 * std::sqrt(std::max(1 - glm::length(towards) / weight, 0.0)), 1.5 / picture.height);
  return Light{.kind = LightKind::kDistant,
               .position_mm = 1000.0 * glm::normalize(towards),
               .colour = irradiance,
               .angle_deg = static_cast<float>(degrees(2 * radius))};
}

}  // namespace

vec3 direction_of(ivec2 pixel, ivec2 size) {
  const dvec2 angles = (dvec2(pixel) + 0.5) / dvec2(size) * dvec2(kTurn, kPi);
  return revolve({std::sin(angles.y), std::cos(angles.y)}, -angles.x);
}

Suns find_suns(std::shared_ptr<const Image> picture) {
  Image rest = shrink_to(*picture, kWidestPicture);
  double total = 0;
  for (int y = 0; y < rest.height; ++y) {
    const double weight = solid_angle(y, rest.size());
    for (int x = 0; x < rest.width; ++x) total += weight * max_channel(rest(x, y));
  }
  Suns suns = {.source = std::move(picture)};
  while (suns.lights.size() < kMostSuns) {
    const auto sun =
        take_sun(rest, static_cast<float>(kTimesTheMean * total / (4 * kPi)), static_cast<float>(kLeastShare * total));
    if (!sun) break;
    suns.lights.push_back(*sun);
  }
  suns.rest = std::make_shared<const Image>(std::move(rest));
  return suns;
}

Scene with_suns_as_lights(Scene scene, const Suns& suns) {
  scene.environment.picture.image = suns.rest;
  for (Light light : suns.lights) {
    light.position_mm = rotation_of({.rotation_deg = {0, scene.environment.rotation_deg, 0}}) * light.position_mm;
    light.strength = scene.environment.strength;
    if (!scene.floor || light.position_mm.y > 0) scene.lights.push_back(light);
  }
  return scene;
}

}  // namespace milkink
