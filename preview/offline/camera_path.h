#pragma once

#include "preview/offline/light_field.h"

namespace milkink {

/// A thin lens, with a box filter over each pixel.
class ThinLens {
 public:
  explicit ThinLens(const View& view);

  /// `pixel` is a position in the picture, and `on_lens` lies in the unit square.
  Ray ray(vec2 pixel, vec2 on_lens) const;

 private:
  mat3 frame_;
  vec3 position_;
  vec2 centre_;
  float pixel_angle_, radius_mm_, focus_mm_;
};

/// Radiance, by the last way that its light came to a diffuse surface. Emitters and highlights count as direct.
struct Seen {
  vec3 direct{0}, caustic{0}, indirect{0};
  /// Surfaces met, as a measure of the work.
  int steps = 0;

  vec3 total() const { return direct + caustic + indirect; }
};

struct CameraPath {
  Sampler sampler;
  Path path;
  /// Counts the pixel's paths: glints of small lamps are softened at first, and less and less as it grows.
  int sample = 0;
  Seen seen;
  Hit hit;
  Sight sight;
  /// Of the roughest surface so far.
  float alpha = 0;
  int bounces = 0;
  /// For a fork, the path whose `seen` it adds to.
  int trunk = -1;
};

/// Follows each path through mirrors and glass, and adds to its `seen` the glow of each diffuse surface on the way.
void trace_camera_paths(const LightField& field, std::vector<CameraPath>& paths);

}  // namespace milkink
