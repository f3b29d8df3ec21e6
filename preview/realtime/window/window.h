#pragma once

#include "preview/realtime/preview.h"
#include "preview/scene/scene_file.h"

namespace milkink {

struct WindowOptions {
  /// A material, a folder of materials, or a scene file.
  fs::path input;
  SceneOverrides overrides;
  /// The camera circles the scene for this long, and then the window closes.
  std::optional<double> orbit_s;
};

struct WindowFigures {
  PreviewFigures preview;
  long frames = 0;
  /// From the start of the process.
  double first_picture_s = 0;
  /// While things moved: frames a second, and the mean share of the window's width that was drawn.
  double moving_fps = 0, moving_scale = 0;
  std::vector<std::string> saved;
};

/// Shows the preview in a window until the user closes it.
WindowFigures run_window(WindowOptions options, const PreviewSettings& settings);

}  // namespace milkink
