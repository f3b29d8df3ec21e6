#include "preview/offline/camera_path.h"

#include "preview/offline/wave.h"

namespace milkink {
namespace {

constexpr float kLightestPath = 0.06F;
/// The least angular radius of a lamp after one bounce, and after more.
constexpr float kFirstGlintWidth = 0.02F, kLaterGlintWidth = 0.05F;
/// The brightest glint after more than one bounce, over white.
constexpr float kBrightestGlint = 3;

bool step(const LightField& field, float white, CameraPath& walker) {
  const Hit& hit = walker.hit;
  Path& path = walker.path;
  Seen& seen = walker.seen;
  Sampler& sampler = walker.sampler;
  ++seen.steps;
  seen.direct += path.weight * field.lights().radiance(path.ray, hit.distance_mm, walker.sight);
  if (!hit) return false;

  const Bsdf bsdf = field.world().meet(hit, path, sampler);
  const auto add = [&](vec3 share, const Irradiance& light) {
    share *= path.weight * (1 / kPiF);
    seen.direct += share * light.direct, seen.caustic += share * light.focused, seen.indirect += share * light.bounced;
  };
  if (bsdf.diffuse != vec3(0)) add(bsdf.diffuse, field.irradiance(hit, bsdf, sampler));
  if (bsdf.backlight != vec3(0)) add(bsdf.backlight, field.behind(hit));
  // A source that is narrower than a rough lobe is best aimed at, and a wider one is best met by chance.
  const float aimed_below = hit.front || bsdf.clear == vec3(0) ? 2 * bsdf.alpha : 0;
  if (aimed_below > 0)
    seen.direct += path.weight * field.highlight(hit, bsdf, {bsdf.alpha, aimed_below, path.ray.direction}, sampler);
  const Bounce bounce = sample_specular(bsdf, path.ray.direction, sampler);
  if (seen.steps == kMostBounces || !path.follow(hit, bounce, kLightestPath, sampler)) return false;

  const float patience = std::sqrt(1 + static_cast<float>(walker.sample) / 64);
  walker.alpha = std::max(walker.alpha, bsdf.alpha);
  walker.sight = {.counted_below = bounce.through ? 0 : aimed_below,
                  .least_width = std::max(seen.steps == 1 ? kFirstGlintWidth : kLaterGlintWidth, walker.alpha / 2) /
                                 std::sqrt(patience),
                  .brightest = seen.steps == 1 ? kNoHit : kBrightestGlint * white * patience};
  return true;
}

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

[[gnu::flatten]] void trace_camera_paths(const LightField& field, std::vector<CameraPath>& paths) {
  const float white = std::exp2(-field.world().scene().camera.exposure_ev);
  follow_wave(field.world(), paths, [&](CameraPath& walker) { return step(field, white, walker); });
}

}  // namespace milkink
