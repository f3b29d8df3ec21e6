#pragma once

#include "core/image/image.h"

namespace milkink {

/// Averages when it shrinks, and interpolates when it enlarges.
Image resize(const Image& image, ivec2 size);

/// The image, shrunk if need be so that its longer side is at most `longest` pixels.
Image shrink_to(const Image& image, int longest);

}  // namespace milkink
