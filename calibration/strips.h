#pragma once

// Where the texels of a map lie in a frame.

#include "calibration/rig.h"
#include "calibration/survey.h"

namespace milkink {

/// The grid of a map: one turn across, and rows of equal length along the layer from the top down.
struct Layout {
  int columns = 0;
  double first_angle = 0;          // at the middle of column 0
  std::vector<double> outer_y_mm;  // of each row
  Profile layer;

  int rows() const { return static_cast<int>(outer_y_mm.size()); }
  double angle_of(double column) const { return first_angle + column * kTurn / columns; }
  /// The column on a frame's centre line. It is not wrapped.
  double centre_column(const Pose& pose) const { return (-pose.angle - first_angle) * columns / kTurn; }
  /// The texels within `half_angle` of a frame's centre line.
  Rect strip(const Pose& pose, double half_angle) const;
};

/// The layer from the height `floor_mm` of the outer surface up to the lip.
Profile layer_profile(const Wall& wall, double floor_mm = 0);

/// With no `rows`, texels are square at the widest row.
Layout make_layout(const Wall& wall, const Profile& layer, int columns, std::optional<int> rows = {});

/// How many columns match the survey's own resolution at the widest row.
double survey_columns(const Rig& rig);

/// Where a frame shows the texel of that place, with the pass's warp.
dvec2 texel_position(const Rig& rig, int pass, const Pose& pose, LayerPlace place);

/// The position in the survey's pixels of each texel of a strip. Its columns may lie outside the map, and wrap.
cv::Mat2f strip_positions(const Rig& rig, int pass, const Pose& pose, const Layout& layout, Rect texels);

/// Reads a picture at those positions, bilinearly. The picture may be one of the pattern's smaller levels.
cv::Mat sample_strip(const cv::Mat& picture, const cv::Mat2f& positions, int level = 0);

/// A key frame's strip in linear light, with its gain applied.
Image strip_light(const Survey& survey, const Rig& rig, int pass, int key, const Layout& layout, Rect texels);

/// How far round a frame must reach, on its left and on its right, to meet the frames next to it in angle.
std::vector<dvec2> gaps_to_neighbours(const std::vector<Pose>& poses);

/// A frame's share of a texel at `angle` from its centre line: 1 there, and falling evenly to 0 at its neighbours'.
inline double blend_weight(double angle, dvec2 gaps) {
  return std::max(1 - std::abs(angle) / gaps[angle < 0 ? 0 : 1], 0.0);
}

/// A pass unwrapped from its key frames alone, with no care for highlights.
Image draft_rollout(const Survey& survey, const Rig& rig, int pass, const Layout& layout);

}  // namespace milkink
