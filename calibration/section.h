#pragma once

// An opaque vessel's shape from its pattern's motion. Unlike an outline, that is not misled by clutter behind the
// vessel or by a table of the same colour. But it is rougher, and says nothing of plain parts.

#include "calibration/ends.h"
#include "calibration/outline.h"

namespace milkink {

struct Section {
  std::vector<dvec2> points;  // (r, y) from the top down; there may be gaps
  Table table;
};

/// Two key frames of the first pass, some degrees apart.
struct FramePair {
  std::array<int, 2> keys;
  std::array<Pose, 2> poses;
};

/// A spread of pairs, once the rig has its poses.
std::vector<FramePair> pairs_of(const PassRig& pass);

/// Finds, for each row of the picture, the radius at which the pairs agree. Nothing, if too few rows have one.
std::optional<Section> sweep_section(const Survey& survey, const Rig& rig, const std::vector<FramePair>& pairs);

/// Where the rig's camera sees the section's outline, in a picture of that size.
OutlineHint hint_from(const Section& section, const Rig& rig, ivec2 size);

}  // namespace milkink
