#pragma once

// The real-time preview, for the command line. Nothing here needs OpenGL's headers.

#include "preview/realtime/settings.h"
#include "preview/scene/scene.h"

namespace milkink {

struct PreviewFigures {
  std::string device;
  long photons = 0;
  int passes = 0;
  int cube_maps = 0, cube_side = 0, cube_rounds = 0;
  /// The most that was on the graphics card at once.
  double memory_mb = 0;
};

struct PreviewPicture {
  Image image;
  PreviewFigures figures;
  /// Of the quickest pass.
  double pass_ms = 0;
};

/// The settled picture at the size of the scene's camera, made with no display. It is ready for `write_image`: through
/// the tone curve if `toned`, and otherwise radiance.
PreviewPicture preview_picture(Scene scene, const PreviewSettings& settings = {}, bool toned = true);

/// The scene with its moving lights where they are at that time.
Scene scene_at(Scene scene, double time_s);

/// Whether the vessel of that number keeps a frame of its shoot.
bool has_photograph(const Scene& scene, int vessel);
/// Returns that frame, or throws. It fills the vessel with milk, as it was then, and has the camera see it, wherever it
/// now stands, as that frame does.
Image pose_for_photograph(Scene& scene, int vessel);

}  // namespace milkink
