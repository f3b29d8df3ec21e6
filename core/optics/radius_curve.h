#pragma once

#include <vector>

#include "core/optics/profile.h"

namespace milkink {

/// A side wall as a smooth function r(y): a uniform cubic B-spline from y = 0 to the height, which goes straight on
/// past both ends. Unlike a `Profile` it can be differentiated and adjusted, which measuring needs.
struct RadiusCurve {
  double height_mm = 0;
  /// Control k stands at y = (k - 1) * spacing.
  std::vector<double> controls_mm;

  struct Value {
    double radius_mm, slope;
  };
  Value at(double y_mm) const;
  double spacing_mm() const { return height_mm / static_cast<double>(controls_mm.size() - 3); }
  double max_radius_mm() const;
};

/// The smooth curve nearest to (r, y) points, which may come in any order and leave gaps.
RadiusCurve fit_radius_curve(const std::vector<dvec2>& points, double height_mm, int spans);

/// The curve that follows a profile's side, leaving out a flat base or lip. The profile's lowest point becomes y = 0.
RadiusCurve radius_curve_of(const Profile& profile);

Profile profile_of(const RadiusCurve& curve);

}  // namespace milkink
