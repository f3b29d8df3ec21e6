#pragma once

#include <array>
#include <opencv2/core.hpp>

#include "calibration/strips.h"

namespace milkink {

/// Cased glass often stands on a thick clear base. Given small rollouts of milk and then ink, as square roots of their
/// light, this returns the height on the outer wall at which the layer ends, or 0 if it goes all the way down.
double layer_floor_mm(const std::array<cv::Mat, 2>& drafts, const Layout& layout);

}  // namespace milkink
