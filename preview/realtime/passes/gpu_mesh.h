#pragma once

#include "preview/realtime/gl/objects.h"
#include "preview/scene/scene.h"

namespace milkink {

/// A mesh on the graphics card, with coarser versions for where it looks small.
class GpuMesh {
 public:
  GpuMesh() = default;
  explicit GpuMesh(const Mesh& mesh);

  /// Draws the coarsest version that is true to about half a pixel when the mesh is that many pixels across.
  void draw(float pixels_across = 1e9F) const;

 private:
  struct Level {
    size_t first = 0, count = 0;
    float error = 0;  // as a share of the mesh's size
  };

  gl::Name array_;
  std::vector<gl::Buffer> buffers_;
  std::vector<Level> levels_;
};

}  // namespace milkink
