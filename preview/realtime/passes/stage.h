#pragma once

#include <map>

#include "preview/realtime/passes/eye.h"
#include "preview/realtime/passes/gpu_vessel.h"

namespace milkink {

/// A vessel or an object, ready to draw.
struct Thing {
  Bounds bounds;
  mat4 world_from_local{1};
  const GpuMesh* mesh = nullptr;
  /// One of these two is set.
  const Vessel* vessel = nullptr;
  const Object* object = nullptr;
  const GpuVessel* shape = nullptr;

  /// Its mesh, with the program in use, whose vertex shader is mesh.vert.
  void draw(const gl::Program& program, const Eye& eye, float pixels_across) const;
};

/// A scene with its meshes and pictures on the graphics card. What the next scene shares with it is kept.
class Stage {
 public:
  /// Pictures are shrunk until they take no more than `picture_bytes` together.
  void show(Scene scene, size_t picture_bytes);

  const Scene& scene() const { return scene_; }
  const Bounds& bounds() const { return bounds_; }
  /// The vessels in their order, then the objects.
  const std::vector<Thing>& things() const { return things_; }
  /// A map or a texture of the scene. One that is empty is black.
  const gl::Texture& texture(const Image& image) const { return pictures_.at(&image).texture; }

  /// About the share of light that the floor sends back, or 0 with no floor.
  vec3 floor_albedo() const { return floor_albedo_; }
  /// On the graphics card.
  size_t bytes() const { return bytes_; }

  /// These draw with the program in use, whose vertex shader is mesh.vert.
  void draw_rectangle(const gl::Program& program, vec3 corner, vec3 side_a, vec3 side_b) const;
  void draw_floor(const gl::Program& program) const;

 private:
  struct Picture {
    std::shared_ptr<const Image> image;  // held so that its address is not used again
    bool is_map = false;
    gl::Texture texture;
  };

  void load_pictures(size_t bytes);
  void load_things();

  Scene scene_;
  Bounds bounds_;
  vec3 floor_albedo_{0};
  size_t bytes_ = 0;
  std::vector<Thing> things_;
  std::map<const Image*, Picture> pictures_;
  std::map<std::shared_ptr<const Mesh>, GpuMesh> meshes_;
  std::vector<std::shared_ptr<const GpuVessel>> shapes_;
  GpuMesh square_{{.positions = {{0, 0, 0}, {0, 0, 1}, {1, 0, 1}, {1, 0, 0}},
                   .normals = std::vector(4, vec3(0, 1, 0)),
                   .uvs = {{0, 0}, {0, 1}, {1, 1}, {1, 0}},
                   .triangles = {{0, 1, 2}, {0, 2, 3}}}};
};

}  // namespace milkink
