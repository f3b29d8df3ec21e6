#pragma once

// Where a point of a vessel's outline lies in a picture, and which way the edge faces there.

#include <optional>
#include <vector>

#include "core/optics/camera.h"
#include "core/optics/radius_curve.h"

namespace milkink {

/// A piece of the outline, named so that it can be found in any frame.
struct Station {
  dvec2 point{0};    // (r, y)
  int side = 0;      // -1 on the left, 1 on the right, and 0 for a rim
  double slope = 0;  // for a side
  double round = 0;  // for a rim: the angle from its nearest point
};

Station side_station(const RadiusCurve& curve, double y_mm, int side);

/// The arc of the lip's or the base's circle that lies against the backdrop or the table.
std::vector<Station> rim_stations(dvec2 circle, bool lip, double eye_height_mm);

struct Probe {
  double angle;         // of the point, in the vessel's frame
  dvec2 pixel, normal;  // on a side, the normal points out of the vessel
};

/// Nothing if the station is outside the picture, or is no part of the outline from there.
std::optional<Probe> probe_at(const Camera& camera, const Station& station, ivec2 picture_size);

/// A step in the survey's colours that is as likely to be an edge as not.
constexpr float kConvincingContrast = 0.04F;

/// From 0 to 1: how surely a step of that size is an edge.
inline float edge_evidence(float contrast) { return contrast / (contrast + kConvincingContrast); }

}  // namespace milkink
