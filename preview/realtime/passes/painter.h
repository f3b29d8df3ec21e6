#pragma once

#include "preview/realtime/passes/cube_maps.h"
#include "preview/realtime/passes/gpu_lights.h"
#include "preview/realtime/passes/photon_light.h"
#include "preview/realtime/passes/sky.h"

namespace milkink {

/// All that a picture of the scene is drawn from.
struct Lit {
  Stage stage;
  Sky sky;
  GpuLights lights;
  PhotonLight photons;
  CubeMaps cubes;
  gl::Programs programs;
};

/// A glint that fills a texel of a cube map, or is sampled by a rough floor, would bloom or sparkle.
constexpr float kBrightestWhenCoarse = 2;

/// What is asked of one picture.
struct Painting {
  Eye eye;
  GlassMode glass = GlassMode::kTraced;
  /// 0 for a quick picture with no noise.
  int pass = 0;
  /// The brightest glint, as a multiple of what the picture shows as white.
  float brightest = 25;
  /// The thing whose cube map this is. All that use that map are left out, though not out of the floor's reflection.
  int without = -1;
  const gl::Texture* occlusion = nullptr;
};

/// Draws the scene from any eye: the camera's picture and the cube maps' faces alike.
class Painter {
 public:
  explicit Painter(Lit& lit) : lit_(lit) {}

  /// Radiance and nearness (see eye.glsl). A reflective floor gets a picture of its own first.
  void draw(const Painting& painting, gl::Attachment target);
  /// The vessels alone, with one of their maps on them.
  void draw_map(const Eye& eye, Show map, gl::Attachment target);

  /// Scratch space of that size.
  const gl::Texture& depth(ivec2 size);
  /// Frees the scratch space.
  void forget_sizes() { scratch_.clear(); }

 private:
  struct Scratch {
    gl::Texture depth, mirror;
  };

  void draw_things(const Painting& painting);
  void draw_object(const Painting& painting, int thing, float pixels);
  void draw_vessel(const Painting& painting, int thing, float pixels);
  void draw_floor(const Painting& painting, const gl::Texture* mirror);
  void draw_lamps(const Painting& painting);
  void draw_sky(const Painting& painting);
  /// A program, with what all of a picture's programs share.
  const gl::Program& use(const Painting& painting, const char* vertex, const char* fragment,
                         const std::string& defines);
  void set_surface(const gl::Program& program, const Surface& surface) const;

  Lit& lit_;
  gl::Framebuffer framebuffer_;
  std::map<std::pair<int, int>, Scratch> scratch_;
  gl::Texture open_{Plane(1, 1, 1), {.format = GL_R32F, .filter = gl::Filter::kNearest}};
  /// The variant that `use` set up last in this picture.
  std::string in_use_;
  const gl::Program* program_ = nullptr;
};

const Image& map_of(const Vessel& vessel, Show map);

}  // namespace milkink
