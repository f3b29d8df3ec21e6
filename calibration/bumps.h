#pragma once

#include "calibration/survey.h"

namespace milkink {

/// Finds where everything that had stood still in the picture suddenly moves, within a pass or between two, and moves
/// the later key frames back by whole pixels. The joint fit finds the fraction that is left.
void undo_bumps(Survey& survey);

}  // namespace milkink
