#pragma once

#include "core/image/image.h"
#include "core/optics/glsl.h"

namespace milkink {

#include "preview/scene/tone.glsl"

/// Radiance as it is shown: exposed, through the tone curve, and still linear.
inline Image tone_map(Image radiance, float exposure_ev) {
  const float gain = std::exp2(exposure_ev);
  for (vec3& pixel : radiance.pixels) pixel = tone_curve(gain * pixel);
  return radiance;
}

}  // namespace milkink
