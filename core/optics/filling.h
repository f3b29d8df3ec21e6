#pragma once

// What a layer with diffuse reflectance D and one-way transmittance T reflects when a liquid stands behind it.

#include "core/base/math.h"

namespace milkink {

constexpr double kMilkReflectance = 0.85;

/// Light crosses the layer twice, and bounces between the liquid and the layer's back. Ink's reflectance is 0.
inline vec3 filled_reflectance(vec3 diffuse, vec3 transmission, float liquid) {
  return diffuse + transmission * transmission * liquid / (1.0F - liquid * diffuse);
}

/// The inverse: T from the reflectances over milk and over ink. D + T never exceeds 1.
inline vec3 transmission_from(vec3 over_milk, vec3 diffuse, float milk) {
  return glm::min(glm::sqrt(glm::max(over_milk - diffuse, 0.0F) * (1.0F - milk * diffuse) / milk), 1.0F - diffuse);
}

/// The tint of the Fresnel reflection at the layer: the milk map, brightened so that bare milk is white.
inline vec3 reflection_from(vec3 over_milk, float milk) { return glm::clamp(over_milk / milk, 0.0F, 1.0F); }

}  // namespace milkink
