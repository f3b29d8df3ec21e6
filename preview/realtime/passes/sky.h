#pragma once

#include <array>

#include "preview/realtime/gl/program.h"
#include "preview/scene/scene.h"

namespace milkink {

/// The environment: a picture for rays to look up, and its light on a matte surface as spherical harmonics
/// (Ramamoorthi and Hanrahan, "An Efficient Representation for Irradiance Environment Maps", 2001).
class Sky {
 public:
  /// Does nothing if the scene's environment is the one that it holds.
  void show(const Scene& scene);

  /// Sets `u_sky` and `u_ambient`.
  void set(const gl::Program& program) const;
  /// On an open, level surface.
  vec3 irradiance_from_above() const { return from_above_; }

 private:
  Environment environment_;
  bool above_floor_ = false;
  gl::Texture picture_;
  std::array<vec3, 9> ambient_{};
  vec3 from_above_{0};
};

}  // namespace milkink
