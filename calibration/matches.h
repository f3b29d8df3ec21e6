#pragma once

#include "calibration/patches.h"
#include "calibration/rig.h"
#include "calibration/survey.h"

namespace milkink {

/// One bit of the pattern, found in two key frames of a pass.
struct Match {
  int pass = 0;
  std::array<int, 2> keys{};
  LayerPlace place;  // where the rig has it in the first
  dvec2 per_px{0};
  PatchMatch patch;

  /// Where the rig has it in the second.
  LayerPlace second_place() const {
    return {place.angle + patch.shift.x * per_px.x, place.outer_y_mm + patch.shift.y * per_px.y};
  }
};

/// How many radians, and how many millimetres of outer_y, make a pixel at a height on the front of the vessel.
dvec2 place_per_px(const Rig& rig, double outer_y_mm);

/// Looks for the pattern at `place` in the first key frame near the same place in the second.
std::optional<Match> match_at(const Survey& survey, const Rig& rig, int pass, std::array<int, 2> keys, LayerPlace place,
                              int top_level);

/// About `count` tries spread over the passes that move, between frames that are up to `widest_turn` apart.
std::vector<Match> match_frames(const Survey& survey, const Rig& rig, int count, double widest_turn, int top_level);

}  // namespace milkink
