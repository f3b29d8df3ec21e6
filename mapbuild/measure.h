#pragma once

#include "mapbuild/exposure.h"
#include "mapbuild/lamp.h"

namespace milkink {

/// All that the survey tells of a shoot. Building and verifying both start here.
struct MeasuredShoot {
  RigFit fit;
  Profile layer;
  std::vector<Lighting> lightings;
  Balance balance;
  LampFit lamp;
  /// Which pass shows the milk, and which the ink: the folders may have been swapped. One entry if it is opaque.
  std::vector<int> roles;
  float milk_reflectance = 0;
};

MeasuredShoot measure_shoot(const Shoot& shoot);

/// The vessel's own angle at the middle of a map's first column, for a seam so far round from the first frame's front.
double first_column_angle(const Rig& rig, double seam_deg, int columns);

/// The camera of a key frame, in the frame of a material whose map has that seam and width.
Camera camera_on_material(const Rig& rig, int pass, int key, double seam_deg, int columns);

}  // namespace milkink
