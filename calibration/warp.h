#pragma once

#include "calibration/rig.h"
#include "calibration/survey.h"

namespace milkink {

/// Measures what the rig leaves unexplained between each frame and the next, as the pass's `warp.slip`.
void measure_slip(const Survey& survey, Rig& rig, int pass);

/// Turns the second pass to the first one's start, and measures what is left as its `warp.offset`. Returns false if
/// the two patterns have nothing in common.
bool register_passes(const Survey& survey, Rig& rig);

}  // namespace milkink
