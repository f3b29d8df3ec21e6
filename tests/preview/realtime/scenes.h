#pragma once

#include <string>

#include "datasets/vessels.h"
#include "preview/scene/scene_file.h"
#include "tests/support/harness.h"

namespace milkink {

inline Material small_vase(uint64_t seed = 1) { return art_glass_vase({.seed = seed, .map_width = 128}); }

inline fs::path write_vase(const fs::path& folder, const Material& material = small_vase()) {
  fs::create_directories(folder);
  write_material(folder, material);
  return folder;
}

inline Scene sample_scene(const std::string& name, ivec2 size) {
  return load_scene(source_dir() / "datasets/scenes" / (name + ".toml"), {.size = size});
}

}  // namespace milkink
