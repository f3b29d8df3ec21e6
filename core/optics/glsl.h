#pragma once

// Lets a .glsl file of this folder compile as C++ inside namespace milkink, so that optics are written once.
// Such a file starts each function with SHARED, which the shader loader defines too, ends every literal with f, and
// uses no swizzles or out parameters.

#include "core/base/math.h"

#define SHARED inline

namespace milkink {
using glm::abs, glm::clamp, glm::cos, glm::exp, glm::max, glm::min, glm::mix, glm::pow, glm::sin, glm::sqrt;
}  // namespace milkink
