#include "core/optics/profile.h"

#include <algorithm>

#include "core/base/error.h"

namespace milkink {

Profile::Profile(const std::vector<dvec2>& points) {
  for (const dvec2 point : points) {
    if (!points_.empty() && glm::distance(point, points_.back()) < 1e-9) continue;
    arcs_mm_.push_back(points_.empty() ? 0 : arcs_mm_.back() + glm::distance(point, points_.back()));
    points_.push_back(point);
  }
  if (points_.size() < 2) throw Error("a profile needs at least two different points.");
  for (size_t i = 0; i < points_.size(); ++i) {
    // Each side counts by the inverse of its length, which is exact on a circle however the points are spaced.
    dvec2 tangent(0);
    for (size_t k = std::max<size_t>(i, 1); k <= std::min(i + 1, points_.size() - 1); ++k) {
      tangent += (points_[k] - points_[k - 1]) / square(arcs_mm_[k] - arcs_mm_[k - 1]);
    }
    normals_.push_back(glm::length(tangent) > 0 ? glm::normalize(dvec2(tangent.y, -tangent.x)) : dvec2(1, 0));
  }
}

double Profile::max_radius_mm() const {
  return std::max_element(points_.begin(), points_.end(), [](dvec2 a, dvec2 b) { return a.x < b.x; })->x;
}

std::pair<size_t, double> Profile::locate(double arc_mm) const {
  const size_t i = std::upper_bound(arcs_mm_.begin() + 1, arcs_mm_.end() - 1, arc_mm) - arcs_mm_.begin() - 1;
  return {i, (arc_mm - arcs_mm_[i]) / (arcs_mm_[i + 1] - arcs_mm_[i])};
}

dvec2 Profile::point_at(double arc_mm) const {
  const auto [i, t] = locate(arc_mm);
  return glm::mix(points_[i], points_[i + 1], t);
}

dvec2 Profile::normal_at(double arc_mm) const {
  const auto [i, t] = locate(arc_mm);
  return glm::normalize(glm::mix(normals_[i], normals_[i + 1], std::clamp(t, 0.0, 1.0)));
}

Profile inset(const Profile& profile, double distance_mm) {
  std::vector<dvec2> points;
  for (const double arc_mm : profile.arcs_mm()) {
    const dvec2 normal = profile.normal_at(arc_mm), point = profile.point_at(arc_mm) - distance_mm * normal;
    const bool advances = points.empty() || glm::dot(point - points.back(), dvec2(-normal.y, normal.x)) > 0;
    if (point.x >= 0 && advances) points.push_back(point);
  }
  if (points.size() < 2)
    throw Error("a wall of {:.1f} mm leaves no room inside this vessel. Check wall_mm.", distance_mm);
  return Profile(points);
}

}  // namespace milkink
