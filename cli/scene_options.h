#pragma once

// The options that `render` and `preview` have in common.

#include "cli/command.h"
#include "preview/scene/scene_file.h"
#include "preview/scene/studio.h"

namespace milkink {

inline Option size_option(SceneOverrides& overrides, int longest) {
  return {"--size", &overrides.size, "The picture's size (default: the scene's, or 1280x720)", false, 1, 1.0 * longest};
}

inline Option studio_option(SceneOverrides& overrides) {
  return choice("--studio", overrides.studio, "Use a built-in studio's floor, lights and camera", studio_names());
}

inline Option exposure_option(SceneOverrides& overrides) {
  return {"--exposure", &overrides.exposure_ev, "Stops to add to the scene's exposure", false, -40, 40};
}

inline Option occlusion_option(std::optional<double>& radius_mm) {
  return {
      "--occlusion-mm", &radius_mm, "How far occlusion reaches (default: a quarter of the scene)", false, 1e-3, 1e7};
}

}  // namespace milkink
