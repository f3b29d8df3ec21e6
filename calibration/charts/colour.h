#pragma once

#include <array>

#include "core/formats/calibration.h"

namespace milkink {

constexpr int kChartColumns = 6, kChartPatches = 24;

/// Linear sRGB, in reading order from "dark skin" to "black".
using ChartColours = std::array<vec3, kChartPatches>;

/// The maker's values for a ColorChecker Classic, Mini or Passport. Its pigments changed in November 2014.
ChartColours chart_reference(bool old_pigments);

struct ColourFit {
  ColourCalibration calibration;
  /// CIEDE2000 over the patches used. "Before" is with the exposure and the white balance alone set right.
  double max_delta_e = 0, mean_delta_e_before = 0;
  std::vector<double> delta_e;  // of every patch
  std::vector<int> clipped;     // left out of the fit
  Image picture;
};

/// Finds the chart, and fits the matrix that keeps greys neutral and has the least colour difference. The dark frame
/// and the flat field of `known` are applied first.
ColourFit fit_colour(const fs::path& photograph, const ChartColours& reference, Calibration known);

}  // namespace milkink
