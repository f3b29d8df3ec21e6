#pragma once

#include "calibration/outline.h"
#include "calibration/rig.h"

namespace milkink {

/// Points the camera so that the axis falls on that line of a picture of that size. The rest of the viewpoint must be
/// set.
void aim_at_axis(Rig& rig, AxisLine axis, ivec2 size);
AxisLine axis_of(const Rig& rig, ivec2 size);

/// Fits the outer profile to (r, y) points between two heights, the lower of which becomes y = 0.
void set_profile(Rig& rig, std::vector<dvec2> points, double base_mm, double lip_mm);

/// Whether the outline is as wide as the rig's profile.
bool outline_fits_profile(const Rig& rig, const Outline& outline);

/// Sets the outer profile to the one whose silhouette is the outline, and moves the origin to its lowest point.
void shape_from_outline(Rig& rig, const Outline& outline);

/// Sets each pass's seat from the way that its silhouette sways as the table turns.
void seat_from_silhouettes(const Survey& survey, Rig& rig);

}  // namespace milkink
