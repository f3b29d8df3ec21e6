#pragma once

// Paths of light through a vessel's side wall, between the layer and a camera or a lamp. All in the vessel's frame.

#include <optional>

#include "core/optics/radius_curve.h"

namespace milkink {

/// Clear glass of even thickness, with the layer on its inside. An opaque vessel's has an index of 1.
struct Wall {
  RadiusCurve outer;
  double thickness_mm = 0;
  double ior = 1;
};

/// A point of the layer, named by the point of the outer surface that lies straight over it.
struct LayerPlace {
  double angle = 0, outer_y_mm = 0;
};

/// The layer's (r, y) under a height of the outer surface.
dvec2 layer_point(const Wall& wall, double outer_y_mm);

/// The inverse: the height of the outer surface over an (r, y) point of the layer.
double outer_y_over(const Wall& wall, dvec2 point);

/// Where light between a place on the layer and a target outside crosses the outer surface.
struct Crossing {
  dvec3 point{0};
  /// Of the angle to the normal, outside. It is negative if the surface faces away from the target.
  double cosine = 0;
};
Crossing crossing_towards(const Wall& wall, LayerPlace place, dvec3 target);

/// Whether light gets from the crossing to the target: it is on the side wall, faces the target and is not behind
/// another part of the vessel.
bool is_in_view(const Wall& wall, const Crossing& crossing, dvec3 target);

/// A small change to a wall near one place, which a fit can try without making a new wall.
struct WallChange {
  double radius_mm = 0, thickness_mm = 0;
};

/// Follows a ray through the outer surface, which it meets at about `distance_mm`, to the layer.
LayerPlace trace_to_layer(const Wall& wall, dvec3 origin, dvec3 direction, double distance_mm, WallChange change = {});

/// A lamp whose light has an irradiance of 1 where it faces the point `aim`.
struct Lamp {
  dvec3 position{0}, aim{0};
  double radius_mm = 0;
};

/// The lamp at a direction and distance from `aim`. Azimuth is positive towards +X, and 0 is along +Z.
Lamp lamp_at(double azimuth_deg, double elevation_deg, double distance_mm, dvec3 aim);

/// The lamp's irradiance on an open surface.
double irradiance(const Lamp& lamp, dvec3 point, dvec3 normal);

/// The lamp's irradiance on the layer, after the wall has reflected some of the light and focused the rest.
double irradiance_on_layer(const Wall& wall, LayerPlace place, const Lamp& lamp);

}  // namespace milkink
