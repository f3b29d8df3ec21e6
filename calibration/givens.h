#pragma once

#include "calibration/rig.h"
#include "calibration/survey.h"

namespace milkink {

/// A value that need not be measured, and where it comes from.
struct Given {
  double value = 0;
  std::string source;
};

/// What shoot.toml, the calibration file and EXIF say of the rig, in radians and the survey's pixels.
struct Givens {
  Lens lens;
  std::optional<Given> focal_px, distance_mm, camera_height_mm, pitch, roll, yaw, height_mm, wall_mm, step;
  bool focal_is_rough = false;  // EXIF rounds it, and knows nothing of focusing or cropping
  std::optional<RadiusCurve> profile;
  double ior = 1;

  /// Whether the camera can be placed without finding the vessel in the picture.
  bool place_the_camera() const { return profile && focal_px && distance_mm && camera_height_mm; }
};

Givens gather_givens(const Shoot& shoot, const Survey& survey);

}  // namespace milkink
