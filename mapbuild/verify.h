#pragma once

#include "core/base/error.h"
#include "core/image/image.h"

namespace milkink {

/// CIEDE2000 differences over the front of the vessel, without its highlights and clipped pixels.
struct PassComparison {
  std::string name;
  double mean_delta_e = 0, p95_delta_e = 0;
};

struct Verification {
  std::vector<PassComparison> passes;
  double mean_delta_e = 0;
  /// For a few frames of each pass: the photograph, the render, and their difference (white at a ΔE of 20).
  Image picture;
};

/// Renders the shoot's frames again from the material, through the shoot's own rig, and compares them.
Verification verify_material(const fs::path& shoot, const fs::path& material);

}  // namespace milkink
