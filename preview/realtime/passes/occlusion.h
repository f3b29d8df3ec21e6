#pragma once

#include "preview/realtime/passes/stage.h"
#include "preview/realtime/settings.h"

namespace milkink {

/// Screen-space ambient occlusion: draws depths and normals, estimates, and blurs.
class Occlusion {
 public:
  struct Asked {
    OcclusionMode mode = OcclusionMode::kHorizon;
    float radius_mm = 1;
    int pass = 0;
    /// Glass hides things as if it were solid, as in the offline renderer's `ambient_occlusion`.
    bool with_glass = false;
  };
  /// Returns the open share of each of the eye's pixels. `depth` is scratch space of the same size.
  const gl::Texture& draw(const Stage& stage, const Eye& eye, const Asked& asked, const gl::Texture& depth,
                          gl::Programs& programs);

 private:
  gl::Framebuffer framebuffer_;
  gl::Texture surfaces_, estimate_, half_blurred_;
};

}  // namespace milkink
