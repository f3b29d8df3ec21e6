#pragma once

// The angles that the journal or shoot.toml promise, and how the measured ones compare.

#include "calibration/findings.h"
#include "calibration/givens.h"

namespace milkink {

/// Gives a pass with no pattern the promised angles, or even steps over one turn in `direction` (1 or -1).
void assume_angles(const Pass& source, const PassSurvey& survey, const Givens& givens, double direction, PassRig& pass,
                   Findings& findings);

/// Takes the promised angles, or even steps, in place of measured ones that agree with them to within `tolerance`.
/// Otherwise notes what the table did instead.
void settle_angles(const Pass& source, const PassSurvey& survey, const Givens& givens, double tolerance, PassRig& pass,
                   Findings& findings);

/// The usual turn from one frame of the pass to the next.
double usual_step(const PassSurvey& survey, const PassRig& pass);

/// A pose for every frame of the pass, in between those of the key frames.
std::vector<Pose> poses_of_all_frames(const Pass& source, const PassSurvey& survey, const PassRig& pass);

}  // namespace milkink
