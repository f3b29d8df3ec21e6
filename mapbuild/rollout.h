#pragma once

#include <opencv2/core/mat.hpp>

#include "core/image/rows.h"

namespace milkink {

/// One frame's part of a rollout.
struct Tile {
  Rect texels;  // its columns wrap
  Image light;
  Plane weights;
};

/// A pass unwrapped: the weighted mean of the tiles so far, in half floats, since it may have 100 million texels.
class Rollout {
 public:
  explicit Rollout(ivec2 size);

  ivec2 size() const { return {texels_.cols, texels_.rows}; }
  void add(const Tile& tile);

  /// Gives the texels that no frame saw the mean colour of the nearest row that one did. Call it last.
  void fill_unseen();

  ImageRows rows() const;
  /// 1 where a frame saw the texel well, 0.5 where only clipped or through a highlight, and 0 where none saw it.
  ImageRows coverage() const;

  /// A texel with less weight than this was never seen well.
  static constexpr float kDoubtful = 0.003F;

 private:
  std::vector<vec4> read(int y, int first, int count) const;
  void write(int y, int first, const std::vector<vec4>& values);

  cv::Mat texels_;  // light, and weight times kWeightScale
};

}  // namespace milkink
