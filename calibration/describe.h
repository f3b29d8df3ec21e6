#pragma once

#include "calibration/adjust.h"
#include "calibration/fit_rig.h"

namespace milkink {

/// Adds to the fit's findings each value with its source and uncertainty, and a note for what was assumed or mended.
void describe_fit(const Shoot& shoot, const Givens& givens, const FitQuality& quality, RigFit& fit);

}  // namespace milkink
