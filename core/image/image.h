#pragma once

#include <algorithm>
#include <vector>

#include "core/base/math.h"

namespace milkink {

/// A rectangle of pixels.
struct Rect {
  int x = 0, y = 0, width = 0, height = 0;
};

/// A picture in rows from the top. Pixel (x, y) covers x to x + 1, so its centre is at x + 0.5.
template <class T>
struct Grid {
  int width = 0, height = 0;
  std::vector<T> pixels;

  Grid() = default;
  Grid(int columns, int rows, T fill = T(0))
      : width(columns), height(rows), pixels(static_cast<size_t>(columns) * rows, fill) {}

  bool empty() const { return pixels.empty(); }
  ivec2 size() const { return {width, height}; }
  T& operator()(int x, int y) { return pixels[static_cast<size_t>(y) * width + x]; }
  const T& operator()(int x, int y) const { return pixels[static_cast<size_t>(y) * width + x]; }
};

/// Linear light with sRGB primaries.
using Image = Grid<vec3>;
using Plane = Grid<float>;

/// Bilinear, at a position in pixels. The edges extend outwards.
template <class T>
T sample(const Grid<T>& grid, vec2 at) {
  const vec2 p = glm::clamp(at - 0.5F, vec2(0), vec2(grid.size() - 1));
  const ivec2 a(p), b = glm::min(a + 1, grid.size() - 1);
  const vec2 f = p - vec2(a);
  return glm::mix(glm::mix(grid(a.x, a.y), grid(b.x, a.y), f.x), glm::mix(grid(a.x, b.y), grid(b.x, b.y), f.x), f.y);
}

/// Bilinear, in a map of one turn: u wraps, and v runs from 0 at the top to 1 at the bottom.
template <class T>
T sample_map(const Grid<T>& map, vec2 uv) {
  const float x = glm::fract(uv.x) * static_cast<float>(map.width) + 0.5F;
  const float y = std::clamp(uv.y * static_cast<float>(map.height) - 0.5F, 0.0F, static_cast<float>(map.height - 1));
  const int next = static_cast<int>(x), top = static_cast<int>(y), bottom = std::min(top + 1, map.height - 1);
  const int left = next > 0 ? next - 1 : map.width - 1, right = next < map.width ? next : 0;
  const float fx = x - static_cast<float>(next), fy = y - static_cast<float>(top);
  return glm::mix(glm::mix(map(left, top), map(right, top), fx), glm::mix(map(left, bottom), map(right, bottom), fx),
                  fy);
}

}  // namespace milkink
