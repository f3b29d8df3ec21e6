#pragma once

#include <gtest/gtest.h>

#include <functional>

#include "core/base/random.h"
#include "core/image/read.h"

namespace milkink {

/// Smooth, and different everywhere: red grows to the right and green downwards.
inline vec3 ramp_at(vec2 at) { return {0.1F + at.x / 300, 0.1F + at.y / 200, 0.3F}; }

inline Image ramp(ivec2 size = {203, 131}) {
  Image image(size.x, size.y);
  for (int y = 0; y < size.y; ++y) {
    for (int x = 0; x < size.x; ++x) image(x, y) = ramp_at(vec2(x, y) + 0.5F);
  }
  return image;
}

/// Reads random crops, and expects each pixel to be the ramp's at the place that `stored` gives.
inline void expect_crops_show(const fs::path& file, const std::function<vec2(vec2)>& stored, float tolerance) {
  const ivec2 size = read_image_info(file).size;
  Random random(5);
  for (int i = 0; i < 12; ++i) {
    const ivec2 corner(vec2(size - 40) * vec2(random.uniform(), 0.5F) + vec2(0, i));
    const Crop crop = read_crop(file, {Rect{corner.x, corner.y, 25, 30}, 1 << i % 4});
    for (const vec2 at : {vec2(corner) + 8.0F, vec2(corner) + vec2(17, 22)}) {
      EXPECT_LT(glm::distance(sample(crop.pixels, crop.locate(at)), ramp_at(stored(at))), tolerance)
          << file << ", crop " << i;
    }
  }
}

}  // namespace milkink
