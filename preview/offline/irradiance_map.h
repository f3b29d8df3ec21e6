#pragma once

#include "core/image/image.h"

namespace milkink {

/// Light gathered in the texels of a surface's own coordinates, so that it counts on no other surface or side.
///
/// Samples come in two independent halves. Their difference shows the noise at each place and scale, and `resolve`
/// keeps only the detail that stands above it. So there is no radius to choose, and the blur vanishes as samples come.
class IrradianceMap {
 public:
  IrradianceMap() = default;
  /// A texel's area is its column's width times its row's height. With `wraps`, the last column meets the first.
  IrradianceMap(std::vector<float> widths, std::vector<float> heights, bool wraps);

  ivec2 size() const { return sums_.size(); }
  bool empty() const { return sums_.empty(); }
  /// For u and v from 0 to 1.
  int texel_at(vec2 uv) const {
    const ivec2 at = glm::clamp(ivec2(uv * vec2(size())), ivec2(0), size() - 1);
    return at.y * sums_.width + at.x;
  }

  /// `half` is 1 or -1. Both halves must have been given as many samples when the map is resolved.
  void add(int texel, vec3 light, float half) { sums_.pixels[texel] += vec4(light, half * glm::length(light)); }
  [[gnu::always_inline]] void prefetch(int texel) const { __builtin_prefetch(&sums_.pixels[texel], 1); }
  void add_height(int row, float height) { heights_[row] += height; }

  /// The sums over the areas, times `scale`. `fine` has at most `most_texels`, and `coarse` is small enough to stay in
  /// the processor's cache and to hold no sharp peak. Detail counts once its energy is `significance` times the
  /// noise's. Both are estimates, so 1 would let blotches through.
  struct Resolved {
    Image fine, coarse;
  };
  Resolved resolve(float scale, float significance, double most_texels) const;

 private:
  Grid<vec4> sums_;
  std::vector<float> widths_, heights_;
  bool wraps_ = false;
};

/// A size of at least about this many texels each way that can be halved again and again.
ivec2 halvable_size(vec2 texels);

}  // namespace milkink
