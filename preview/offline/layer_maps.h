#pragma once

#include <array>
#include <cstdint>

#include "core/formats/material.h"

namespace milkink {

/// A material's three maps side by side in 16 bits, because paths look them up at random and wait on memory.
class LayerMaps {
 public:
  explicit LayerMaps(const Material& material);

  struct Texel {
    vec3 diffuse, transmission, reflection;
  };
  /// Bilinear, as `sample_map`, with u from 0 to 1.
  Texel at(vec2 uv) const;

 private:
  /// Each row has its last texel again before its first, and its first after its last.
  std::vector<uint16_t> values_;
  ivec2 size_;
};

}  // namespace milkink
