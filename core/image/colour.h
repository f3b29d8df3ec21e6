#pragma once

#include <cmath>

#include "core/base/math.h"

namespace milkink {

inline float luminance(vec3 colour) { return glm::dot(colour, vec3(0.2126F, 0.7152F, 0.0722F)); }

inline float max_channel(vec3 colour) { return glm::max(colour.r, glm::max(colour.g, colour.b)); }

inline float linear_from_srgb(float x) { return x <= 0.04045F ? x / 12.92F : std::pow((x + 0.055F) / 1.055F, 2.4F); }

inline float srgb_from_linear(float x) {
  return x <= 0.0031308F ? 12.92F * x : 1.055F * std::pow(x, 1 / 2.4F) - 0.055F;
}

/// The CIEDE2000 difference between two linear colours, where (1, 1, 1) is white.
double delta_e_2000(vec3 a, vec3 b);

}  // namespace milkink
