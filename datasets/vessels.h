#pragma once

#include <cstdint>

#include "core/formats/material.h"

namespace milkink {

enum class VesselShape { kVase, kTumbler, kBottle, kBowl, kGourd, kFootedUrn };

struct VesselOptions {
  VesselShape shape = VesselShape::kVase;
  double height_mm = 240;
  double wall_mm = 6;
  uint64_t seed = 1;  // picks the pattern
  int map_width = 1536;
};

/// A cased art-glass vessel with colour swirls, opaque white threads and flecks, on a thick clear base.
Material art_glass_vase(const VesselOptions& options = {});

}  // namespace milkink
