#pragma once

#include "core/optics/lathe.h"
#include "preview/realtime/passes/gpu_mesh.h"
#include "preview/scene/shells.h"

namespace milkink {

/// A vessel's surfaces on the graphics card, in its own millimetres.
struct GpuVessel {
  explicit GpuVessel(const Vessel& vessel);

  /// Whether `vessel` has this shape.
  bool fits(const Vessel& vessel) const;

  Vessel source;
  Shells shells;
  Lathe lathe;
  /// The spans, for lathe_search.glsl.
  gl::Texture spans;
  int first_leaf = 2;
  /// Triangles for shadows, occlusion and the cube-map mode. Their v is that of the layer behind them.
  GpuMesh skin;
  /// A convex shape round it all, whose pixels are the ones to trace.
  GpuMesh hull;
};

}  // namespace milkink
