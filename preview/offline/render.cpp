// A render runs in stages, each four times as long as the one before. A stage refines the light field and then exposes
// the film, which weighs it by the photons behind it. So a picture comes early, and nearly all of the camera's paths
// see nearly all of the photons.

#include "preview/offline/render.h"

#include <cassert>

#include "core/base/parallel.h"
#include "core/base/process.h"
#include "preview/offline/film.h"

namespace milkink {
namespace {

/// Where in a render's time its last stage's photons end, and its paths.
constexpr double kPhotonsEnd = 0.36, kPathsEnd = 0.46, kPathsAloneEnd = 0.25;
/// Where the exposure of a stage before the last ends, on the same scale.
constexpr double kEarlyExposureEnd = 0.54;
constexpr double kGrowth = 4, kFirstStageS = 0.6;
/// Work between looks at the clock, for each thread.
constexpr long kPhotonsAtOnce = 32768, kPathsAtOnce = 16384;
constexpr long kPhotonsPerPath = 4;
/// In a pass.
constexpr int kPathsPerPixel = 2;
constexpr double kSmallestRound = 0.125;

long photons_per_pass(const View& view) { return std::max(2L * view.size.x * view.size.y, 32768L); }

LightDetail detail_for(const Scene& scene, const RenderOptions& options) {
  const View& view = scene.camera;
  const Bounds bounds = bounds_of(scene);
  const float distance_mm = std::max(
      std::min(glm::distance(view.position_mm, bounds.centre()), glm::distance(view.position_mm, view.target_mm)),
      bounds.radius() / 8);
  // More texels than photons would only cost time.
  const double photons = std::min(options.seconds.value_or(1e9) * 1e6,
                                  options.passes.value_or(1e9) * static_cast<double>(photons_per_pass(view)));
  return {distance_mm * pixel_angle_of(view), std::clamp(photons, 3e4, 4e6), options.seed};
}

class Renderer {
 public:
  Renderer(const Scene& scene, const RenderOptions& options)
      : options_(options),
        started_s_(process_age_s()),
        field_(scene, detail_for(scene, options)),
        film_(scene.camera, options.seed, options.parts),
        per_pass_(photons_per_pass(scene.camera)),
        shown_s_(started_s_) {}

  Rendering run() {
    const double length = std::min(options_.seconds.value_or(1e9) / kFirstStageS, options_.passes.value_or(1e9) / 2.0);
    const int stages = static_cast<int>(std::log(std::max(length, 1.0)) / std::log(kGrowth) + 1e-9);
    for (int stage = stages; stage >= 0 && (stage == stages || !over()); --stage) {
      const double scale = std::pow(kGrowth, -stage);
      const bool refined = refine_light(scale);
      if (stage == stages) film_.sketch(field_);
      if (refined) expose(stage > 0 ? scale * kEarlyExposureEnd : 1, stage > 0 ? scale / kGrowth : 1, scale);
    }
    return rendering();
  }

 private:
  double time_share() const {
    return options_.seconds ? (process_age_s() - started_s_) / std::max(*options_.seconds, 1e-9) : 0;
  }
  bool over() const { return time_share() >= 1 || (options_.stop && options_.stop()); }
  double passes_wanted(double share) const { return options_.passes ? share * *options_.passes : 1e12; }

  /// Calls `add(count)` at least once, until the share of the time or `wanted` is reached.
  void work(double end, double wanted, long at_once, long& done, const std::function<void(long)>& add) {
    // Only a render by the clock may depend on the threads.
    const long step = at_once * (options_.seconds ? thread_count() : 16);
    do {
      const auto count =
          static_cast<long>(std::clamp(wanted - static_cast<double>(done), 1.0, static_cast<double>(step)));
      add(count);
      done += count;
      report();
    } while (static_cast<double>(done) < wanted && time_share() < end && !over());
  }

  /// False if the render was stopped first.
  bool refine_light(double scale) {
    const bool first = photons_ == 0 && paths_ == 0;
    const double photons = passes_wanted(scale) * static_cast<double>(per_pass_);
    if (field_.has_photons())
      work(scale * kPhotonsEnd, photons, kPhotonsAtOnce, photons_, [&](long count) { field_.add_photons(count); });
    if (!first && over()) return false;
    field_.resolve_photons();
    if (first) field_.renew_cloud(per_pass_ / 4);
    if (!field_.has_maps()) return true;
    work(scale * (field_.has_photons() ? kPathsEnd : kPathsAloneEnd), photons / kPhotonsPerPath, kPathsAtOnce, paths_,
         [&](long count) {
           field_.renew_cloud(count / 2);
           field_.add_paths(count);
         });
    field_.resolve_paths();
    return true;
  }

  /// Returns the paths a pixel that it took. Rounds shrink as time runs out, or the last would leave some rows with all
  /// of its paths and the rest with none.
  double expose_once(double most, double weight) {
    const double start = time_share();
    const double amount = std::min(most, std::max((1 - start) / std::max(3 * share_a_round_, 1e-9), kSmallestRound));
    camera_paths_ +=
        film_.expose(field_, static_cast<float>(amount), static_cast<float>(weight), [this] { return over(); });
    share_a_round_ = (time_share() - start) / amount;
    return amount;
  }

  void expose(double end, double share_of_passes, double weight) {
    while (!over() && (passes_ == 0 || (time_share() < end && passes_ < passes_wanted(share_of_passes)))) {
      field_.renew_cloud(per_pass_ / 2);
      for (double left = kPathsPerPixel; left > 0 && !over();) left -= expose_once(std::min(left, 1.0), weight);
      ++passes_;
      report();
    }
  }

  void report() {
    const double light = static_cast<double>(paths_ * kPhotonsPerPath + photons_) / static_cast<double>(2 * per_pass_);
    if (options_.on_progress)
      options_.on_progress(std::min(1.0, std::max(time_share(), (light + passes_) / passes_wanted(2))));
    if (!options_.on_picture || passes_ == 0 || process_age_s() - shown_s_ < options_.picture_every_s ||
        time_share() > 0.95)
      return;
    options_.on_picture(rendering());
    shown_s_ = process_age_s();
  }

  Rendering rendering() const {
    Rendering result{film_.picture(), film_.direct(),        film_.caustic(), film_.direct(),
                     passes_,         field_.photon_count(), camera_paths_};
    for (size_t i = 0; i < result.indirect.pixels.size(); ++i) {
      result.indirect.pixels[i] =
          glm::max(result.picture.pixels[i] - result.direct.pixels[i] - result.caustic.pixels[i], 0.0F);
    }
    return result;
  }

  const RenderOptions& options_;
  double started_s_;
  LightField field_;
  Film film_;
  long per_pass_, photons_ = 0, paths_ = 0, camera_paths_ = 0;
  int passes_ = 0;
  double shown_s_;
  /// Of the time, for one path a pixel.
  double share_a_round_ = 0;
};

}  // namespace

Rendering render(const Scene& scene, const RenderOptions& options) {
  assert(options.seconds || options.passes);
  return Renderer(scene, options).run();
}

Plane ambient_occlusion(const Scene& scene, float radius_mm, int paths, double seconds) {
  const double end_s = process_age_s() + seconds;
  const World world(scene);
  const ThinLens lens(scene.camera);
  Plane open(scene.camera.size.x, scene.camera.size.y);
  for (int path = 0; path < paths && (path == 0 || process_age_s() < end_s); ++path) {
    parallel_for(open.height, [&](int y) {
      for (int x = 0; x < open.width; ++x) {
        Sampler sampler(path, mix_bits(static_cast<uint64_t>(y) * open.width + x));
        const Hit hit = world.intersect(lens.ray(vec2(x, y) + sampler.pair(), sampler.source()));
        const bool shut = hit && world.blocks(hit.leave(cosine_direction(hit.normal, sampler.start())), radius_mm);
        open(x, y) += ((shut ? 0.0F : 1.0F) - open(x, y)) / static_cast<float>(path + 1);
      }
    });
  }
  return open;
}

}  // namespace milkink
