#pragma once

#include <array>

#include "calibration/survey.h"

namespace milkink {

/// A disc under the vessel that is narrower than this share of its widest row is taken for its own foot.
constexpr double kNarrowestTable = 0.85;

/// The picture of the turntable's axis.
struct AxisLine {
  double x_px = 0;  // half-way down the survey
  double roll = 0;  // as in camera_orientation
};

/// The vessel's silhouette in the mean of the frames, where handles and spouts have faded to ghosts.
struct Outline {
  AxisLine axis;
  /// Its clearer side, in the survey's pixels, from the top down. Empty if there is nothing to see.
  std::vector<dvec2> side;
  /// Whether both sides stand out from the backdrop for most of their length.
  bool distinct = false;
};

/// What motion has told of the outline, in the survey's pixels.
struct OutlineHint {
  AxisLine axis;
  std::vector<std::array<dvec2, 2>> pieces;  // the tops and bottoms of rough stretches of one side
  std::optional<dvec2> foot;                 // where the axis meets the table
};

/// Finds the line that the picture is most nearly a mirror image about, unless there is a hint, and the strongest
/// outline around it that is not the turntable's.
Outline find_outline(const Survey& survey, const std::optional<OutlineHint>& hint = {});

/// False if each of two passes has a distinct outline about that axis, and they are plainly not the same.
bool outlines_agree(const Survey& survey, AxisLine axis);

}  // namespace milkink
