#pragma once

#include "calibration/rig.h"
#include "calibration/survey.h"

namespace milkink {

/// What the vessel stands on.
struct Table {
  double top_mm = -1e9;  // no base is below this
  double evidence = 0;   // from 0 to 1: that this is just where its top is
  bool touched = false;  // the vessel's pattern has been followed down to it

  bool found() const { return top_mm > -1e9; }
};

/// What the pattern's motion has told of the ends.
struct EndHints {
  Table table;
  std::optional<double> pattern_top_mm;  // the lip is there, unless a plain band lies above
};

/// Each pass's mean with the vessel's sway taken out: its outline is sharp, and its pattern has averaged away.
std::vector<cv::Mat3b> steady_pictures(const Survey& survey, const Rig& rig);

/// From 0 to 1: how clearly a round table shows under the vessel, as the rig's camera would see one.
double table_evidence(const std::vector<cv::Mat3b>& pictures, const Rig& rig);

/// Finds the circles of the lip and the base, and leads the profile into them. The vessel's height sets the scale of
/// everything, so they matter more than any other edge. Returns how clearly they show, from 0 to 1.
double find_ends(const std::vector<cv::Mat3b>& pictures, Rig& rig, const EndHints& hints = {});

}  // namespace milkink
