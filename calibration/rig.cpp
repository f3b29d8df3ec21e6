#include "calibration/rig.h"

namespace milkink {

Camera camera_of(const Lens& lens, const Viewpoint& viewpoint) {
  return {{viewpoint.focal_px(), lens.centre_px, lens.distortion},
          {0, viewpoint.height_mm(), viewpoint.distance_mm()},
          camera_orientation(viewpoint.pitch, viewpoint.yaw(), viewpoint.roll)};
}

Camera in_vessel_frame(Camera camera, const Seating& seating, const Pose& pose) {
  const dvec3 up = glm::normalize(dvec3(seating.lean.x, 1, seating.lean.y));
  const dvec3 across = glm::normalize(dvec3(1, -seating.lean.x, 0));
  const dmat3 vessel_from_table = glm::transpose(dmat3(across, up, glm::cross(across, up)));
  const dmat3 table_from_room = turn_about_axis(-pose.angle);
  camera.eye = vessel_from_table * (table_from_room * camera.eye - dvec3(seating.offset_mm.x, 0, seating.offset_mm.y));
  camera.world_from_camera = vessel_from_table * table_from_room * camera.world_from_camera;
  camera.lens.centre_px += pose.shift_px;
  return camera;
}

Camera frame_camera(const Rig& rig, int pass, const Pose& pose) {
  return in_vessel_frame(camera_of(rig.lens, rig.viewpoint), rig.passes[pass].seating, pose);
}

void rescale(Rig& rig, double factor) {
  rig.viewpoint.log_px_per_mm -= std::log(factor);
  rig.viewpoint.aim_x_mm *= factor;
  rig.viewpoint.aim_y_mm *= factor;
  rig.wall.thickness_mm *= factor;
  rig.wall.outer.height_mm *= factor;
  for (double& control_mm : rig.wall.outer.controls_mm) control_mm *= factor;
  for (PassRig& pass : rig.passes) pass.seating.offset_mm *= factor;
}

void add_to_angles(PassRig& pass, double angle) {
  for (Pose& pose : pass.poses) pose.angle += angle;
  for (dvec2* vector : {&pass.seating.offset_mm, &pass.seating.lean}) {
    const dvec3 turned = turn_about_axis(-angle) * dvec3(vector->x, 0, vector->y);
    *vector = {turned.x, turned.z};
  }
}

}  // namespace milkink
