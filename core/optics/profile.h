#pragma once

#include <vector>

#include "core/base/math.h"

namespace milkink {

/// A curve of (r, y) points in millimetres, from the bottom up, that is revolved about the Y axis. The points stand
/// for the smooth curve through them.
class Profile {
 public:
  Profile() = default;
  /// Needs two different points. A point that repeats the one before is dropped.
  explicit Profile(const std::vector<dvec2>& points);

  bool empty() const { return points_.empty(); }
  const std::vector<dvec2>& points() const { return points_; }
  /// The length of the curve up to each point.
  const std::vector<double>& arcs_mm() const { return arcs_mm_; }
  double length_mm() const { return arcs_mm_.back(); }
  double max_radius_mm() const;

  /// The point at a length along the curve. Past the ends the curve goes straight on.
  dvec2 point_at(double arc_mm) const;
  /// The unit normal there, to the right of the way of travel: outwards on a rising wall. It turns smoothly.
  dvec2 normal_at(double arc_mm) const;
  /// The length along the curve at a map's v, which is 0 at the top and 1 at the bottom.
  double arc_at_v(double v) const { return (1 - v) * length_mm(); }

 private:
  /// The index of the segment at that length, and how far along it that is.
  std::pair<size_t, double> locate(double arc_mm) const;

  std::vector<dvec2> points_, normals_;
  std::vector<double> arcs_mm_;
};

/// The curve that lies `distance_mm` inside this one. Parts that would cross the axis or fold back are left out.
Profile inset(const Profile& profile, double distance_mm);

/// Where a profile's point, or its normal, lies at the angle a = 2πu: (r sin a, y, r cos a).
inline dvec3 revolve(dvec2 point, double angle) {
  return {point.x * std::sin(angle), point.y, point.x * std::cos(angle)};
}

}  // namespace milkink
