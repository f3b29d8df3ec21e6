#pragma once

#include <array>
#include <opencv2/core/mat.hpp>
#include <span>

#include "core/image/rows.h"

namespace milkink {

/// A pass unwrapped: the weighted mean of the samples so far, in half floats, since it may have 100 million texels.
class Rollout {
 public:
  explicit Rollout(ivec2 size);

  ivec2 size() const { return {texels_.cols, texels_.rows}; }
  /// Adds light, with its weight in w, to a run of texels, which wraps. Different rows may be added to at once.
  void add(ivec2 start, std::span<const vec4> samples);

  /// Gives the texels that no frame saw the mean colour of the nearest row that one did. Call it last.
  void fill_unseen();

  ImageRows rows() const;
  /// 1 where a frame saw the texel well, 0.5 where only clipped or through a highlight, and 0 where none saw it.
  ImageRows coverage() const;

  /// A texel with less weight than this was never seen well.
  static constexpr float kDoubtful = 0.003F;

 private:
  /// Half floats that are not negative are in the same order as their bits.
  using Bits = std::array<uint16_t, 4>;
  std::span<const Bits> bits(int y) const { return {texels_.ptr<Bits>(y), static_cast<size_t>(texels_.cols)}; }
  std::vector<vec4> read(int y, int first, int count) const;
  void write(int y, int first, const std::vector<vec4>& values);

  cv::Mat texels_;  // light, and weight times kWeightScale
};

}  // namespace milkink
