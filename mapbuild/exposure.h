#pragma once

#include "calibration/fit_rig.h"

namespace milkink {

/// Sets each key frame's gain so that neighbouring frames agree where they overlap.
void even_out_flicker(RigFit& fit, int pass);

/// What each pass's light is multiplied by, to put both on one scale.
struct Balance {
  std::vector<vec3> scales;
  /// The grey card then reads its own reflectance. With no card the scale is the first pass's own.
  bool by_card = false;
};

/// Needs the flicker evened out first.
Balance balance_passes(const Shoot& shoot, RigFit& fit);

}  // namespace milkink
