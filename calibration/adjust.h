#pragma once

#include "calibration/edges.h"
#include "calibration/givens.h"
#include "calibration/matches.h"

namespace milkink {

/// How well a rig explains the frames.
struct FitQuality {
  double match_px = 0, edge_px = 0;  // median misses
  /// Standard deviations. They are 0 for what was held.
  Viewpoint viewpoint;
  double wall_mm = 0, radius_mm = 0, seat_mm = 0, angle = 0;
};

/// Refines the camera, the wall, the seats and every frame's angle together, so that both sightings of each match
/// trace back to one place on the layer, and the outline falls on the edges. With no edges, the profile and the
/// picture's scale stay as they are. `wall_known` holds the wall's thickness.
FitQuality adjust_rig(Rig& rig, const Givens& givens, const std::vector<Match>& matches,
                      const std::vector<EdgeSighting>& edges, bool wall_known);

}  // namespace milkink
