#pragma once

#include "core/base/math.h"
#include "core/optics/glsl.h"

namespace milkink {
#include "core/optics/fresnel.glsl"
}  // namespace milkink
