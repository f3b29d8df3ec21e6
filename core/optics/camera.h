#pragma once

#include <array>

#include "core/base/math.h"

namespace milkink {

/// A pinhole with Brown's distortion. Pixel positions count from the top left corner of the upright picture, so the
/// first pixel's centre is (0.5, 0.5): half a pixel more than OpenCV's.
struct Lens {
  double focal_px = 1000;
  dvec2 centre_px{0};
  std::array<double, 5> distortion{};  // k1, k2, p1, p2, k3, as in OpenCV
};

/// A real camera, in millimetres.
struct Camera {
  Lens lens;
  dvec3 eye{0};
  /// Its columns are the picture's right, the picture's down, and the way the camera looks.
  dmat3 world_from_camera{1};
};

/// The orientation of a camera that looks along -Z and is then turned. Positive pitch looks down, positive yaw looks
/// to the right, and positive roll lifts the camera's right side.
dmat3 camera_orientation(double pitch, double yaw, double roll);

/// Where a point appears.
dvec2 project(const Camera& camera, dvec3 point);

/// The unit direction that a pixel position looks along.
dvec3 ray_through(const Camera& camera, dvec2 pixel);

/// The rotation about Y that adds `angle` to every point's angle: the near side moves right.
inline dmat3 turn_about_axis(double angle) {
  const double c = std::cos(angle), s = std::sin(angle);
  return {c, 0, -s, 0, 1, 0, s, 0, c};
}

}  // namespace milkink
