#pragma once

#include <array>
#include <string>

#include "core/base/statistics.h"
#include "core/image/image.h"
#include "core/optics/camera.h"
#include "core/optics/wall.h"

namespace milkink {

/// The camera's place, in terms that the pictures determine nearly independently of each other. The eye is on the
/// +Z side of the axis, and looks at the point (aim_x_mm, aim_y_mm, 0).
struct Viewpoint {
  double log_px_per_mm = 0;  // at that point
  double log_focal_px = 0;
  double pitch = 0, roll = 0;
  double aim_x_mm = 0, aim_y_mm = 0;

  double px_per_mm() const { return std::exp(log_px_per_mm); }
  double focal_px() const { return std::exp(log_focal_px); }
  double distance_mm() const { return focal_px() * std::cos(pitch) / px_per_mm(); }
  double height_mm() const { return aim_y_mm + distance_mm() * std::tan(pitch); }
  double yaw() const { return std::atan2(aim_x_mm, distance_mm()); }
};

/// How the vessel stands on the table, along its own x and z.
struct Seating {
  dvec2 offset_mm{0};  // of its base from the axis
  dvec2 lean{0};       // further offset for each millimetre of height
};

/// Where things stood for one frame.
struct Pose {
  double angle = 0;  // the vessel's; its near side is at minus this in its own frame
  /// The picture's shift in the survey, which stays the same from one bump to the next.
  dvec2 shift_px{0};
  float gain = 1;  // multiplies the frame's light
};

/// Smooth corrections, as (angle, outer_y_mm), over the vessel: u is its angle in turns, and v runs down its height.
struct Warp {
  /// Where this pass shows what the first pass shows at that place.
  Grid<vec2> offset;
  /// How far the pattern strays for each radian away from the centre line, since glass is not perfectly round.
  Grid<vec2> slip;
};

struct PassRig {
  Seating seating;
  std::vector<Pose> poses;  // of the key frames
  /// The key frames at which the camera may have a new shift. The first is 0.
  std::vector<int> bumps = {0};
  bool moves = false;         // its pattern can be seen to turn
  bool angles_known = false;  // so the fit leaves them alone
  Warp warp;
};

/// Everything geometric about a shoot, in the survey's pixels.
struct Rig {
  Lens lens;  // its focal length is the viewpoint's
  Viewpoint viewpoint;
  /// An opaque vessel's has an index of 1, and its thickness is how far the pattern lies inside the silhouette: relief
  /// and a thick glaze both put it there.
  Wall wall;
  std::vector<PassRig> passes;
};

/// The camera in the frame of the room.
Camera camera_of(const Lens& lens, const Viewpoint& viewpoint);

/// The same camera as the turning vessel sees it.
Camera in_vessel_frame(Camera camera, const Seating& seating, const Pose& pose);
Camera frame_camera(const Rig& rig, int pass, const Pose& pose);

/// Where a place on the layer appears.
inline dvec2 project_layer(const Wall& wall, const Camera& camera, LayerPlace place) {
  return project(camera, crossing_towards(wall, place, camera.eye).point);
}

/// Changes the unit of length. Nothing moves in the picture.
void rescale(Rig& rig, double factor);

/// Turns a pass's own frame of reference by adding to all its angles. Nothing moves in the picture.
void add_to_angles(PassRig& pass, double angle);

}  // namespace milkink
