#pragma once

#include <cstring>

#include "core/image/image.h"

namespace milkink {

/// Keys's cubic convolution (1981) at a position in pixels, with a = -0.75, which keeps a photograph's sharpness. The
/// edges extend outwards. It is here in place of cv::remap, which takes four times as long for float colour.
inline vec3 sample_cubic(const Image& image, vec2 at) {
  using Four = float __attribute__((vector_size(16)));
  const auto weights = [](float t) {
    return ((Four{-0.75F, 1.25F, -1.25F, 0.75F} * t + Four{1.5F, -2.25F, 1.5F, -0.75F}) * t +
            Four{-0.75F, 0, 0.75F, 0}) *
               t +
           Four{0, 1, 0, 0};
  };
  const ivec2 first = ivec2(at + 1.5F) - 3;
  const Four across = weights(at.x - 1.5F - static_cast<float>(first.x)),
             down = weights(at.y - 1.5F - static_cast<float>(first.y));
  // Each load takes the next pixel's red along, so the quick path keeps one column further from the edge.
  if (first.x >= 0 && first.y >= 0 && first.x + 4 < image.width && first.y + 3 < image.height) {
    Four sum = {};
    for (int y = 0; y < 4; ++y) {
      Four row = {};
      for (int x = 0; x < 4; ++x) {
        Four pixel;
        std::memcpy(&pixel, &image(first.x, first.y + y) + x, sizeof pixel);
        row += across[x] * pixel;
      }
      sum += down[y] * row;
    }
    return {sum[0], sum[1], sum[2]};
  }
  vec3 sum(0);
  for (int i = 0; i < 16; ++i) {
    const ivec2 pixel = glm::clamp(first + ivec2(i % 4, i / 4), ivec2(0), image.size() - 1);
    sum += across[i % 4] * down[i / 4] * image(pixel.x, pixel.y);
  }
  return sum;
}

}  // namespace milkink
