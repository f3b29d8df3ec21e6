#pragma once

#include <span>

#include "core/image/image.h"

namespace milkink {

/// Keys's cubic convolution (1981) at each position in pixels, with a = -0.75, which keeps a photograph's sharpness.
/// The edges extend outwards, and w is of no use. It is here in place of cv::remap, which takes several times as long
/// for float colour.
void sample_cubic(const Image& image, std::span<const vec2> positions, vec4* colours);

}  // namespace milkink
