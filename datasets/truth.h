#pragma once

#include "core/formats/material.h"

namespace milkink {

/// How far a built material is from the true one. The maps are compared over the middle four fifths of the layer,
/// after a fine alignment in angle and height. Brightness, wobble and blur are not forgiven.
struct Departure {
  double profile_mm = 0, wall_mm = 0;    // mean, and signed
  double diffuse = 0, transmission = 0;  // mean, on a scale of 0 to 1
  double psnr_db = 0;                    // of the reflectance over milk, in sRGB
};

/// `built` must come from a simulated shoot whose first milk frame has the table at 0.
Departure departure_from(const Material& truth, const Material& built);

}  // namespace milkink
