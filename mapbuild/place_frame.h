#pragma once

#include "calibration/fit_rig.h"
#include "calibration/strips.h"
#include "core/formats/frame_stream.h"

namespace milkink {

/// Finds the angle and gain of a frame that the survey skipped, by laying it on the key frames' own rollout.
class FramePlacer {
 public:
  FramePlacer(const RigFit& fit, int pass);

  /// How far to each side of its centre line a frame's pixels are needed.
  double half_angle() const { return kHalfColumns * kTurn / layout_.columns; }

  /// Searches `reach` to each side of the expected pose. `to_crop` turns the survey's positions into the crop's.
  /// Nothing, if the frame plainly shows something else.
  std::optional<Pose> place(const Pose& expected, double reach, const Image& crop, const cv::Matx23f& to_crop) const;

 private:
  static constexpr int kHalfColumns = 4;

  const RigFit& fit_;
  int pass_;
  Layout layout_;
  cv::Mat1f reference_;  // grey; a row here is a column of the map
};

}  // namespace milkink
