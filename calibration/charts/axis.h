#pragma once

#include "calibration/charts/board.h"
#include "core/formats/calibration.h"

namespace milkink {

constexpr int kLeastAxisViews = 3;

struct AxisFit {
  AxisCalibration calibration;
  std::vector<double> angles_deg;  // of each view, from the first
  std::optional<double> step_deg;  // if the board turned by even steps; positive: the near side moves right
  double step_scatter_deg = 0;     // how far they lie from even steps, RMS
  Image picture;
};

/// Fits one camera and one board that turns about one axis to all the views, which are in the order of shooting.
/// The board may stand, lean or lie anywhere on the table. Throws if it hardly turns, or does not turn rigidly.
AxisFit fit_axis(const BoardViews& views, const Lens& lens);

}  // namespace milkink
