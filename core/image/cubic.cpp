#include "core/image/cubic.h"

#include <array>
#include <bit>
#include <cstring>

#include "core/base/simd.h"

namespace milkink {
namespace {

constexpr int kBatch = 64;

/// For the x and then the y of each position: the first of four pixels, and their weights.
struct Taps {
  std::array<int, size_t{2} * kBatch> first;
  std::array<std::array<float, size_t{2} * kBatch>, 4> weights;
};

void find_taps(const float* coordinates, int count, Taps& __restrict taps) {
  for (int i = 0; i < count; ++i) {
    const float above = coordinates[i] > -4 ? coordinates[i] : -4, at = (above < 1e6F ? above : 1e6F) + 4.5F;
    const int whole = static_cast<int>(at);
    const float t = at - static_cast<float>(whole);
    taps.first[i] = whole - 6;
    taps.weights[0][i] = ((-0.75F * t + 1.5F) * t - 0.75F) * t;
    taps.weights[1][i] = (1.25F * t - 2.25F) * t * t + 1;
    taps.weights[2][i] = ((-1.25F * t + 1.5F) * t + 0.75F) * t;
    taps.weights[3][i] = (0.75F * t - 0.75F) * t * t;
  }
}

/// Each load takes the next pixel's red along, so there must be a fifth column.
vec4 blend(const vec3* corner, size_t stride, const Taps& taps, size_t i) {
  Four sum = {};
  for (int x = 0; x < 4; ++x) {
    std::array<Four, 4> column;
    for (int y = 0; y < 4; ++y) std::memcpy(&column[y], corner + y * stride + x, sizeof(Four));
    const auto down = [&](int y) { return taps.weights[y][2 * i + 1] * column[y]; };
    sum += taps.weights[x][2 * i] * (down(0) + down(1) + down(2) + down(3));
  }
  return std::bit_cast<vec4>(sum);
}

}  // namespace

VECTOR_CLONES void sample_cubic(const Image& image, std::span<const vec2> positions, vec4* colours) {
  const ivec2 size = image.size();
  Taps taps;
  for (size_t done = 0; done < positions.size(); done += kBatch) {
    const size_t count = std::min<size_t>(kBatch, positions.size() - done);
    find_taps(reinterpret_cast<const float*>(&positions[done]), 2 * static_cast<int>(count), taps);
    for (size_t i = 0; i < count; ++i) {
      const ivec2 first(taps.first[2 * i], taps.first[2 * i + 1]);
      if (first.x >= 0 && first.y >= 0 && first.x + 4 < size.x && first.y + 3 < size.y) [[likely]] {
        colours[done + i] = blend(&image(first.x, first.y), size.x, taps, i);
        continue;
      }
      std::array<vec3, 20> near;
      for (int k = 0; k < 20; ++k)
        near[k] = image(std::clamp(first.x + k % 5, 0, size.x - 1), std::clamp(first.y + k / 5, 0, size.y - 1));
      colours[done + i] = blend(near.data(), 5, taps, i);
    }
  }
}

}  // namespace milkink
