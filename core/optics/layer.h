#pragma once

#include "core/optics/fresnel.h"

namespace milkink {
#include "core/optics/layer.glsl"
}  // namespace milkink
