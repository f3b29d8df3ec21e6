#pragma once

#include <optional>

#include "core/image/image.h"
#include "core/optics/profile.h"

namespace milkink {

/// A surface that lies flat with no stretching. With equal radii it is a cylinder.
struct Cone {
  double top_radius_mm = 0, bottom_radius_mm = 0, slant_mm = 0;
};

/// As long as the profile and as wide as its widest row.
Cone cylinder_of(const Profile& profile);

/// As long as the profile, with the radii that fit it best.
Cone cone_of(const Profile& profile);

/// The least and the greatest of the cone's radius over the profile's. Rows next to the axis do not count.
dvec2 stretch_of(const Cone& cone, const Profile& profile);

struct RolloutSheet {
  Image picture;
  double pixels_per_mm = 0;
};

/// The rollout on the cone, cut at the seam and laid flat on white, in square pixels. By default they are as fine as
/// the rollout's columns are at `widest_mm` from the axis.
RolloutSheet lay_flat(Image rollout, const Cone& cone, double widest_mm, std::optional<double> pixels_per_mm);

}  // namespace milkink
