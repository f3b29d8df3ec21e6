#pragma once

#include "calibration/givens.h"
#include "calibration/section.h"

namespace milkink {

/// Adjusts the viewpoint until an opaque vessel's details go round its axis on one surface of revolution, with no
/// need of an outline. Returns the pairs of frames that it used, which are none if too little moves.
std::vector<FramePair> aim_by_motion(const Survey& survey, const Givens& givens, Rig& rig);

}  // namespace milkink
