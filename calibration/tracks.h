#pragma once

#include <array>

#include "calibration/survey.h"

namespace milkink {

/// Where a detail lies in two frames.
using Track = std::array<dvec2, 2>;

/// A key frame and the next.
struct TrackedPair {
  int key = 0;
  std::vector<Track> tracks;
  double turn = 0;  // roughly, if the pass is one whole turn
};

/// Follows details through a spread of pairs, with no model of the rig. Pairs in which little moves are left out.
std::vector<TrackedPair> track_details(const PassSurvey& pass);

}  // namespace milkink
