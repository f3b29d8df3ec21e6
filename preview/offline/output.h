#pragma once

#include "preview/offline/render.h"

namespace milkink {

/// A picture with what is needed to show it, and to merge it with others.
struct StoredRender {
  Image radiance;
  float exposure_ev = 0;
  /// The work in it.
  double camera_paths = 1;
  /// Of the renders that it was made from.
  std::vector<std::string> seeds;
  /// Tells renders of one scene from those of another.
  std::string scene;
};

StoredRender stored_render(const Scene& scene, const Rendering& rendering, uint64_t seed);

/// An EXR file holds the radiance and the rest. The other formats hold the picture through the tone curve.
void write_render(const fs::path& path, const StoredRender& render);

/// The mean of EXR files from `write_render`, each weighed by its work. They must show one scene with different seeds.
StoredRender merge_renders(const std::vector<fs::path>& paths);

}  // namespace milkink
