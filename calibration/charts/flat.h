#pragma once

#include "core/formats/calibration.h"

namespace milkink {

struct DarkFit {
  DarkFrame dark;
  /// Shares of white. The residual is the RMS that stays in the photographs' mean once it is corrected.
  double mean_level = 0, residual = 0;
  Image picture;
};

/// From photographs with the lens capped. Throws if they are not dark.
DarkFit fit_dark(const std::vector<fs::path>& photographs);

struct FlatFit {
  FlatField flat;
  double least_response = 0;
  /// The RMS unevenness of the photographs' mean, as a share of its level, before and after it is corrected.
  double unevenness = 0, residual = 0;
  Image picture;
};

/// From photographs of an even white. Throws if they are clipped, dark or show detail.
FlatFit fit_flat(const std::vector<fs::path>& photographs, const std::optional<DarkFrame>& dark);

}  // namespace milkink
