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
  /// Inlined, or the compiler drops the call as having no effect.
  [[gnu::always_inline]] void prefetch(vec2 uv) const {
    const Place place = place_of(uv);
    for (const uint16_t* row : {place.top, place.bottom})
      __builtin_prefetch(row), __builtin_prefetch(row + 2L * kChannels);
  }

  static constexpr int kChannels = 9;

 private:
  /// The left texels of the four, and the way from them to the point.
  struct Place {
    const uint16_t *top, *bottom;
    float x, y;
  };
  Place place_of(vec2 uv) const {
    const float x = uv.x * static_cast<float>(size_.x) + 0.5F;
    const float y = std::clamp(uv.y * static_cast<float>(size_.y) - 0.5F, 0.0F, static_cast<float>(size_.y - 1));
    const int left = static_cast<int>(x), top = static_cast<int>(y);
    const size_t row = static_cast<size_t>(size_.x + 2) * kChannels;
    const uint16_t* corner = &values_[top * row + static_cast<size_t>(left) * kChannels];
    return {corner, top + 1 < size_.y ? corner + row : corner, x - static_cast<float>(left),
            y - static_cast<float>(top)};
  }

  /// Each row has its last texel again before its first, and its first after its last.
  std::vector<uint16_t> values_;
  ivec2 size_;
};

}  // namespace milkink
