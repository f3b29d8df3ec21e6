#pragma once

#include "preview/realtime/passes/stage.h"

namespace milkink {

inline bool is_moving(const Light& light) { return light.orbit_deg_per_s != 0 || light.bob_mm != 0; }

/// The scene's lights and their shadow maps, for lights.glsl.
class GpuLights {
 public:
  /// Puts each light that has a size at its point for that pass, so that passes average into soft shadows, and draws
  /// the shadow maps, at most `side` texels across and `bytes` in all.
  void place(const Stage& stage, int pass, int side, size_t bytes, gl::Programs& programs);

  /// Whether another pass would place them otherwise.
  bool have_size() const { return have_size_; }
  /// The words that lights.glsl needs for them.
  std::string defines() const;
  void set(const gl::Program& program) const;

  /// The mean irradiance on the floor round the scene, shadows aside.
  vec3 on_floor() const { return on_floor_; }

 private:
  Grid<vec4> table_;
  gl::Texture table_texture_, shadows_;
  gl::Framebuffer framebuffer_;
  vec3 on_floor_{0};
  int count_ = 0, layers_ = 0;
  bool have_size_ = false, have_area_ = false, have_cubes_ = false;
};

}  // namespace milkink
