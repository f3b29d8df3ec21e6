#include "preview/offline/camera_path.h"

#include "preview/offline/wave.h"

namespace milkink {
namespace {

constexpr float kLightestPath = 0.1F, kLightestFork = 0.25F;
/// The least angular radius of a lamp after one bounce, and after more.
constexpr float kFirstGlintWidth = 0.02F, kLaterGlintWidth = 0.05F;
/// The brightest glint after more than one bounce, over white.
constexpr float kBrightestGlint = 12;

/// Adds the glow of the surface that the path has come to, and the highlights that are best found by aiming at them.
void add_glow(const LightField& field, const Bsdf& bsdf, float aimed_below, CameraPath& walker, Seen& seen) {
  const Path& path = walker.path;
  const auto add = [&](vec3 share, const Irradiance& light) {
    share *= path.weight * (1 / kPiF);
    seen.direct += share * light.direct, seen.caustic += share * light.focused, seen.indirect += share * light.bounced;
  };
  if (bsdf.diffuse != vec3(0)) add(bsdf.diffuse, field.irradiance(walker.hit, bsdf, walker.sampler));
  if (bsdf.backlight != vec3(0)) add(bsdf.backlight, field.behind(walker.hit));
  if (aimed_below == 0) return;
  seen.direct +=
      path.weight * field.highlight(walker.hit, bsdf, {bsdf.alpha, aimed_below, path.ray.direction}, walker.sampler);
}

bool step(const LightField& field, float white, CameraPath& walker, std::vector<CameraPath>& paths) {
  const Hit& hit = walker.hit;
  Path& path = walker.path;
  Seen& seen = (walker.trunk < 0 ? walker : paths[walker.trunk]).seen;
  ++seen.steps;
  seen.direct += path.weight * field.lights().radiance(path.ray, hit.distance_mm, walker.sight);
  if (!hit) return false;
  const Bsdf bsdf = field.world().meet(hit, path, walker.sampler);
  // A source that is narrower than a rough lobe is aimed at, and a wider one is met by chance.
  const float aimed_below = hit.front || bsdf.clear == vec3(0) ? 2 * bsdf.alpha : 0;
  add_glow(field, bsdf, aimed_below, walker, seen);
  if (bsdf.law == Bsdf::kNone || ++walker.bounces == kMostBounces) return false;

  const bool first = walker.bounces == 1;
  const float patience = std::sqrt(1 + static_cast<float>(walker.sample) / 64);
  walker.alpha = std::max(walker.alpha, bsdf.alpha);
  walker.sight = {
      .least_width = std::max(first ? kFirstGlintWidth : kLaterGlintWidth, walker.alpha / 2) / std::sqrt(patience),
      .brightest = first ? kNoHit : kBrightestGlint * white * patience};
  if (bsdf.alpha > 0) {
    const Bounce bounce = sample_rough(bsdf, path.ray.direction, walker.sampler);
    walker.sight.counted_below = bounce.through ? 0 : aimed_below;
    return path.follow(hit, bounce, kLightestPath, walker.sampler);
  }
  const Facet facet(bsdf, bsdf.normal, path.ray.direction);
  if (max_channel(path.weight) < kLightestFork || !facet.has_both()) {
    return path.follow(hit, facet.sample(walker.sampler), kLightestPath, walker.sampler);
  }
  // To choose between a faint reflection and what lies behind it would speckle both, so a heavy path takes both.
  Path mirrored = path;
  if (mirrored.follow(hit, facet.mirrored(), first ? 0 : kLightestPath, walker.sampler) && mirrored.weight != vec3(0)) {
    CameraPath& fork = paths.emplace_back(walker);
    fork.path = mirrored;
    if (fork.trunk < 0) fork.trunk = static_cast<int>(&walker - paths.data());
  }
  return path.follow(hit, facet.refracted(), kLightestPath, walker.sampler);
}

}  // namespace

ThinLens::ThinLens(const View& view)
    : frame_(frame_towards(view.position_mm, view.target_mm, view.up)),
      position_(view.position_mm),
      centre_(vec2(view.size) / 2.0F),
      pixel_angle_(pixel_angle_of(view)),
      radius_mm_(view.aperture_mm / 2),
      focus_mm_(view.focus_mm > 0 ? view.focus_mm : glm::distance(view.position_mm, view.target_mm)) {}

Ray ThinLens::ray(vec2 pixel, vec2 on_lens) const {
  const vec3 through((pixel.x - centre_.x) * pixel_angle_, (centre_.y - pixel.y) * pixel_angle_, 1);
  if (radius_mm_ == 0) return {position_, frame_ * glm::normalize(through)};
  const vec3 start(radius_mm_ * on_disc(on_lens), 0);
  return {position_ + frame_ * start, frame_ * glm::normalize(focus_mm_ * through - start)};
}

[[gnu::flatten]] void trace_camera_paths(const LightField& field, std::vector<CameraPath>& paths) {
  const float white = std::exp2(-field.world().scene().camera.exposure_ev);
  const auto count = std::ssize(paths);
  follow_wave(field.world(), paths, [&](CameraPath& walker) { return step(field, white, walker, paths); });
  paths.erase(paths.begin() + count, paths.end());
}

}  // namespace milkink
