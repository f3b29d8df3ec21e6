#pragma once

#include "calibration/charts/board.h"
#include "core/formats/calibration.h"

namespace milkink {

constexpr int kLeastLensViews = 3;

struct LensFit {
  LensCalibration calibration;
  double focal_sigma_px = 0;
  double coverage = 0;  // the share of the frame that the corners span
  std::vector<fs::path> used, rejected;
  std::vector<double> view_rms_px;  // of those used
  Image picture;
};

/// Fits the focal length, the centre and the distortion (Zhang, "A flexible new technique for camera calibration",
/// 2000). Views that miss far more than the rest are rejected. Throws if the views do not fix the focal length.
LensFit fit_lens(const BoardViews& views);

}  // namespace milkink
