#include "core/optics/camera.h"

namespace milkink {
namespace {

dvec2 distort(const Lens& lens, dvec2 p) {
  const auto [k1, k2, p1, p2, k3] = lens.distortion;
  const double r2 = glm::dot(p, p);
  return p * (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) +
         dvec2(2 * p1 * p.x * p.y + p2 * (r2 + 2 * p.x * p.x), p1 * (r2 + 2 * p.y * p.y) + 2 * p2 * p.x * p.y);
}

}  // namespace

dmat3 camera_orientation(double pitch, double yaw, double roll) {
  const dvec3 forward(std::sin(yaw) * std::cos(pitch), -std::sin(pitch), -std::cos(yaw) * std::cos(pitch));
  const dvec3 right(std::cos(yaw), 0, std::sin(yaw)), down = glm::cross(forward, right);
  const double c = std::cos(roll), s = std::sin(roll);
  return {c * right - s * down, c * down + s * right, forward};
}

dvec2 project(const Camera& camera, dvec3 point) {
  const dvec3 local = (point - camera.eye) * camera.world_from_camera;
  return camera.lens.centre_px + camera.lens.focal_px * distort(camera.lens, dvec2(local) / local.z);
}

dvec3 ray_through(const Camera& camera, dvec2 pixel) {
  const dvec2 seen = (pixel - camera.lens.centre_px) / camera.lens.focal_px;
  dvec2 ideal = seen;
  for (int i = 0; i < 30 && camera.lens.distortion != Lens().distortion; ++i) {
    const dvec2 miss = seen - distort(camera.lens, ideal);
    if (glm::dot(miss, miss) < 1e-22) break;
    ideal += miss;
  }
  return camera.world_from_camera * glm::normalize(dvec3(ideal, 1));
}

}  // namespace milkink
