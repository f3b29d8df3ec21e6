#pragma once

// Lets a .glsl file of this folder compile as C++ inside namespace milkink, so that optics are written once.
// Such a file starts each function with SHARED, writes out parameters as OUT(type) or INOUT(type), ends every
// literal with f, and uses no swizzles. The shader loader defines the same three words.

#include "core/base/math.h"

#define SHARED inline
#define OUT(type) type&    // NOLINT(bugprone-macro-parentheses)
#define INOUT(type) type&  // NOLINT(bugprone-macro-parentheses)

namespace milkink {
using glm::abs, glm::clamp, glm::cos, glm::exp, glm::max, glm::min, glm::mix, glm::pow, glm::sin, glm::sqrt;
}  // namespace milkink
