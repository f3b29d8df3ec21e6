#pragma once

// Whatever stays still while the vessel turns is lighting, so the mean over frames shows it.

#include "calibration/fit_rig.h"
#include "calibration/strips.h"

namespace milkink {

/// The light on the front of the vessel in one pass: columns run across it, and rows down the layer.
struct Lighting {
  static constexpr double kColumnAngle = kTurn / 360;
  static constexpr int kHalfColumns = 56;  // the centre line's column

  Plane shading;    // relative to the centre line
  Plane highlight;  // what a highlight adds, as a share of the row's own light

  float shading_at(double angle, double v) const { return sample(shading, position(angle, v)); }
  vec2 position(double angle, double v) const {
    return {kHalfColumns + 0.5 + angle / kColumnAngle, v * shading.height};
  }
};

Lighting measure_lighting(const RigFit& fit, int pass, const Profile& layer);

/// From nearly 0 to 1: how far a pixel can be believed under that much highlight.
inline float trust_under(float highlight) { return std::exp(-square(highlight / 0.08F)) + 1e-6F; }

}  // namespace milkink
