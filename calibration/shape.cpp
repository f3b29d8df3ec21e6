#include "calibration/shape.h"

#include <opencv2/core.hpp>

#include "calibration/edges.h"

namespace milkink {
namespace {

/// The (r, y) points of the surface whose silhouette the outline is.
std::vector<dvec2> points_of(const Rig& rig, const Outline& outline) {
  const Camera camera = camera_of(rig.lens, rig.viewpoint);
  const int count = static_cast<int>(outline.side.size());
  std::vector<dvec2> points;
  for (int i = 0; i < count; ++i) {
    // The ray grazes the vessel where the normal of its tangent plane points at the axis.
    const dvec3 ray = ray_through(camera, outline.side[i]);
    const dvec3 normal = glm::cross(ray_through(camera, outline.side[std::max(i - 3, 0)]),
                                    ray_through(camera, outline.side[std::min(i + 3, count - 1)]));
    const dvec3 meridian = glm::cross(dvec3(0, 1, 0), normal);
    const double distance_mm = -glm::dot(camera.eye, meridian) / glm::dot(ray, meridian);
    const dvec3 point = camera.eye + distance_mm * ray;
    // Where the outline lies nearly flat, that place is too uncertain.
    if (std::abs(point.z) < 0.8 * std::abs(point.x)) points.emplace_back(std::hypot(point.x, point.z), point.y);
  }
  return points;
}

}  // namespace

void aim_at_axis(Rig& rig, AxisLine axis, ivec2 size) {
  rig.viewpoint.roll = axis.roll;
  const dvec2 right(std::cos(axis.roll), std::sin(axis.roll));
  rig.viewpoint.aim_x_mm =
      glm::dot(rig.lens.centre_px - dvec2(axis.x_px, size.y / 2.0), right) / rig.viewpoint.px_per_mm();
}

AxisLine axis_of(const Rig& rig, ivec2 size) {
  const Camera camera = camera_of(rig.lens, rig.viewpoint);
  const dvec2 top = project(camera, {0, rig.viewpoint.aim_y_mm + 1, 0}),
              down = project(camera, {0, rig.viewpoint.aim_y_mm, 0}) - top;
  return {top.x + (size.y / 2.0 - top.y) * down.x / down.y, std::atan2(-down.x, down.y)};
}

void set_profile(Rig& rig, std::vector<dvec2> points, double base_mm, double lip_mm) {
  for (dvec2& point : points) point.y -= base_mm;
  const double height_px = (lip_mm - base_mm) * rig.viewpoint.px_per_mm();
  // Glass is smooth, and its slope steers the rays. Other vessels may have mouldings.
  const int spans = std::clamp(static_cast<int>(height_px / 8), 8, rig.wall.ior > 1 ? 32 : 64);
  rig.wall.outer = fit_radius_curve(points, lip_mm - base_mm, spans);
  rig.viewpoint.aim_y_mm -= base_mm;
}

bool outline_fits_profile(const Rig& rig, const Outline& outline) {
  std::vector<double> misses;
  for (const dvec2 point : points_of(rig, outline))
    misses.push_back(std::abs(point.x - rig.wall.outer.at(point.y).radius_mm));
  return !misses.empty() && median(misses) < 0.015 * rig.wall.outer.max_radius_mm() + 1 / rig.viewpoint.px_per_mm();
}

void shape_from_outline(Rig& rig, const Outline& outline) {
  const std::vector<dvec2> points = points_of(rig, outline);
  if (points.size() < 8)
    throw Error(
        "the vessel's outline cannot be made out. Shoot it upright, against a plain backdrop that differs from it.");
  const auto [lowest, highest] =
      std::minmax_element(points.begin(), points.end(), [](dvec2 a, dvec2 b) { return a.y < b.y; });
  set_profile(rig, points, lowest->y, highest->y);
}

void seat_from_silhouettes(const Survey& survey, Rig& rig) {
  const double px_per_mm = rig.viewpoint.px_per_mm();
  for (int pass = 0; pass < std::ssize(rig.passes); ++pass) {
    const std::vector<double> offsets =
        silhouette_offsets_px(survey, rig, pass, 4 + 0.1 * rig.wall.outer.max_radius_mm() * px_per_mm);
    cv::Vec3d sway;  // the seat's x and z, and a constant
    for (const double tolerance_px : {1e3, 4.0, 2.0, 1.0}) {
      cv::Matx33d normal = cv::Matx33d::eye() * 1e-3;
      cv::Vec3d right;
      for (size_t key = 0; key < offsets.size(); ++key) {
        const double angle = rig.passes[pass].poses[key].angle;
        const cv::Vec3d row(std::cos(angle), std::sin(angle), 1);
        const double weight = 1 / (1 + square((offsets[key] - row.dot(sway)) / tolerance_px));
        normal += weight * row * row.t();
        right += weight * offsets[key] * row;
      }
      sway = normal.solve(right, cv::DECOMP_CHOLESKY);
    }
    rig.passes[pass].seating.offset_mm += dvec2(sway[0], sway[1]) / px_per_mm;
  }
}

}  // namespace milkink
