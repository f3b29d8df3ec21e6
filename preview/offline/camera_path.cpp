#include "preview/offline/camera_path.h"

namespace milkink {
namespace {

constexpr float kLightestPath = 0.06F;
/// The least angular radius of a lamp after one bounce, and after more.
constexpr float kFirstGlintWidth = 0.02F, kLaterGlintWidth = 0.05F;
/// The brightest glint after more than one bounce, over white.
constexpr float kBrightestGlint = 3;

}  // namespace

Lens::Lens(const View& view)
    : frame_(frame_towards(view.position_mm, view.target_mm, view.up)),
      position_(view.position_mm),
      centre_(vec2(view.size) / 2.0F),
      pixel_angle_(std::tan(radians(view.fov_deg) / 2) / centre_.y),
      radius_mm_(view.aperture_mm / 2),
      focus_mm_(view.focus_mm > 0 ? view.focus_mm : glm::distance(view.position_mm, view.target_mm)) {}

Ray Lens::ray(vec2 pixel, vec2 on_lens) const {
  const vec3 through((pixel.x - centre_.x) * pixel_angle_, (centre_.y - pixel.y) * pixel_angle_, 1);
  if (radius_mm_ == 0) return {position_, frame_ * glm::normalize(through)};
  const vec3 start(radius_mm_ * on_disc(on_lens), 0);
  return {position_ + frame_ * start, frame_ * glm::normalize(focus_mm_ * through - start)};
}

Seen trace_camera_path(const LightField& field, const Ray& ray, int sample, Sampler& sampler) {
  const World& world = field.world();
  Path path{ray};
  Sight sight;
  Seen seen;
  const auto add = [&](vec3 share, const Irradiance& light) {
    share *= path.weight / kPiF;
    seen.direct += share * light.direct, seen.caustic += share * light.focused, seen.indirect += share * light.bounced;
  };
  float patience = 1, roughness = 0;
  while (seen.steps++ < kMostBounces) {
    const Hit hit = world.intersect(path.ray);
    seen.direct += path.weight * field.lights().radiance(path.ray, hit.distance_mm, sight);
    if (!hit) break;
    const Bsdf bsdf = world.meet(hit, path, sampler);
    if (bsdf.diffuse != vec3(0)) add(bsdf.diffuse, field.irradiance(hit, bsdf, sampler));
    if (bsdf.backlight != vec3(0)) add(bsdf.backlight, field.behind(hit));
    // A source that is narrower than a rough lobe is best aimed at, and a wider one is best met by chance.
    const bool aims = bsdf.alpha > 0 && (hit.front || bsdf.clear == vec3(0));
    if (aims)
      seen.direct +=
          path.weight * field.highlight(hit, bsdf, {bsdf.alpha, 2 * bsdf.alpha, path.ray.direction}, sampler);
    const Bounce bounce = sample_specular(bsdf, path.ray.direction, sampler);
    if (!path.follow(hit, bounce, kLightestPath, sampler)) break;

    if (seen.steps == 1) patience = std::sqrt(std::sqrt(1 + static_cast<float>(sample) / 64));
    sight.counted_below = aims && !bounce.through ? 2 * bsdf.alpha : 0;
    roughness = std::max(roughness, bsdf.alpha);
    sight.least_width = std::max(seen.steps == 1 ? kFirstGlintWidth : kLaterGlintWidth, roughness / 2) / patience;
    if (seen.steps == 2)
      sight.brightest = kBrightestGlint * std::exp2(-world.scene().camera.exposure_ev) * square(patience);
  }
  return seen;
}

}  // namespace milkink
