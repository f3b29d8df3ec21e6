#pragma once

#include "calibration/findings.h"
#include "calibration/rig.h"
#include "calibration/survey.h"

namespace milkink {

/// The rig and the vessel's shape, as measured from a shoot's frames.
struct RigFit {
  Survey survey;
  Rig rig;
  /// For each pass, the frames that show something other than the turning vessel.
  std::vector<std::vector<int>> dropped;
  bool true_scale = false;  // lengths are real millimetres
  Findings findings;
};

/// Uses what the shoot's files say, and measures the rest. It throws rather than return a fit that the frames
/// do not bear out.
RigFit fit_rig(const Shoot& shoot);

}  // namespace milkink
