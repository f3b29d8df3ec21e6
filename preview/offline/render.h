#pragma once

#include <functional>

#include "preview/scene/scene.h"

namespace milkink {

struct Rendering {
  /// Radiance, at the size of the scene's camera. `tone_map` or `write_render` makes it fit to look at.
  Image picture;
  /// With `RenderOptions::parts`. The three sum to the picture.
  Image direct, caustic, indirect;
  int passes = 0;
  long photons = 0, camera_paths = 0;
};

struct RenderOptions {
  /// It ends at whichever of these comes first, and needs one. The time runs from the call. A seed and a number of
  /// passes give the same picture on any number of threads.
  std::optional<double> seconds;
  std::optional<int> passes;
  uint64_t seed = 0;
  bool parts = false;
  /// Asked often, from any thread. Once it is true the render ends with the picture that it has.
  std::function<bool()> stop;
  /// Called between steps with the share of the work that is done.
  std::function<void(double)> on_progress;
  /// Called with the picture so far, about this often.
  std::function<void(const Rendering&)> on_picture;
  double picture_every_s = 10;
};

/// Renders on all of the process's threads, in memory that does not grow as it runs.
Rendering render(const Scene& scene, const RenderOptions& options);

/// For each pixel, the share of the cosine-weighted hemisphere that is open for `radius_mm`: 1 in the open and where
/// there is no surface. Glass counts as solid. Each pixel gets `paths` rays, or fewer if they would take over
/// `seconds`.
Plane ambient_occlusion(const Scene& scene, float radius_mm, int paths = 64, double seconds = 1e9);

}  // namespace milkink
