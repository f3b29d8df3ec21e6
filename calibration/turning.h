#pragma once

#include "calibration/rig.h"
#include "calibration/survey.h"

namespace milkink {

/// Gives each key frame of a pass its angle, to about half a degree, by following the pattern from frame to frame
/// until it comes round again. Key frames that show something else are dropped and added to `dropped`. A pass with
/// no pattern to follow is left with `moves` false. Throws if the vessel does not make a whole turn.
/// With `angles_promised`, a pattern that cannot be followed counts as none; without, it is an error.
void follow_turning(const Pass& source, bool angles_promised, Survey& survey, Rig& rig, int pass,
                    std::vector<int>& dropped);

}  // namespace milkink
