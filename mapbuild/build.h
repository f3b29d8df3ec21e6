#pragma once

#include "calibration/findings.h"
#include "core/formats/shoot.h"
#include "mapbuild/recipe_kind.h"

namespace milkink {

struct BuildOptions {
  Recipe recipe = Recipe::kPhysical;
  /// By default the camera's own resolution at the widest row, with square texels there.
  std::optional<int> width, height;
  std::optional<double> height_mm;  // the vessel's, in place of shoot.toml's
  /// Where the maps' left edge lies: so far to the right, around the vessel, of the first frame's centre line.
  double seam_deg = 180;
  bool every_frame = false;  // of glass, also those less than about half a degree apart
  bool draft = false;        // small, and from the survey's frames alone
  bool force = false;        // build even if the material is up to date
};

struct BuildResult {
  bool skipped = false;  // it was up to date
  ivec2 size{0};
  bool relative = false;  // no grey card or lamp direction fixed the brightness
  Findings findings;
};

/// Builds a shoot's material, which appears whole or not at all.
BuildResult build_material(const fs::path& shoot, const fs::path& material, const BuildOptions& options);

}  // namespace milkink
