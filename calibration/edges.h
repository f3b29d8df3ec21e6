#pragma once

#include "calibration/rig.h"
#include "calibration/survey.h"

namespace milkink {

/// A point of the outer surface's outline, and where a key frame really shows that edge.
struct EdgeSighting {
  int pass = 0, key = 0;
  double angle = 0, y_mm = 0;
  dvec2 pixel{0}, normal{0};
  double strength = 0;  // from 0 to 1
  bool on_rim = false;  // the lip or the base, not a side
};

/// Looks for the sides, lip and base within `reach_px` of where the rig puts them.
std::vector<EdgeSighting> sight_edges(const Survey& survey, const Rig& rig, double reach_px);

/// How far each key frame's silhouette stands to the right of where the rig puts it.
std::vector<double> silhouette_offsets_px(const Survey& survey, const Rig& rig, int pass, double reach_px);

}  // namespace milkink
