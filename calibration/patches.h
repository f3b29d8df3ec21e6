#pragma once

// Lucas and Kanade's alignment (1981) of two small patches, with their brightness and contrast free.

#include <functional>
#include <glm/mat2x2.hpp>
#include <opencv2/core/mat.hpp>
#include <optional>

#include "core/base/math.h"

namespace milkink {

/// A picture at halving sizes, and where a patch lies in it: from the patch's own coordinates, which are 0 at its
/// centre and about a pixel apart, to the picture's pixels.
struct PatchSource {
  const std::vector<cv::Mat1b>& levels;
  std::function<dvec2(dvec2)> locate;
};

struct PatchMatch {
  /// `b` shows at this position what `a` shows at its centre.
  dvec2 shift{0};
  /// How firmly each direction is fixed, from 0 to 1. Along a stripe it is not.
  glm::dmat2 firmness{0};
};

/// Starts at `top_level`, which finds shifts of up to about 2 << top_level. Nothing, unless the patches end up
/// with a correlation of `least_likeness`.
std::optional<PatchMatch> match_patches(const PatchSource& a, const PatchSource& b, int top_level,
                                        double least_likeness);

}  // namespace milkink
