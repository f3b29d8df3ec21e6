#pragma once

// A layer's one-way transmittance T and reflection tint, from what it reflects over milk and over ink (D).

#include "core/optics/layer.h"

namespace milkink {

constexpr double kMilkReflectance = 0.85;

/// The inverse of `layer_over_liquid`: T from the reflectances over milk and over ink. D + T never exceeds 1.
template <class Colour>
Colour transmission_from(Colour over_milk, Colour diffuse, float milk) {
  return glm::min(glm::sqrt(glm::max(over_milk - diffuse, 0.0F) * (1.0F - milk * diffuse) / milk), 1.0F - diffuse);
}

/// The tint of the Fresnel reflection at the layer: the milk map, brightened so that bare milk is white.
template <class Colour>
Colour reflection_from(Colour over_milk, float milk) {
  return glm::clamp(over_milk / milk, 0.0F, 1.0F);
}

}  // namespace milkink
