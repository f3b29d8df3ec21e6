#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/error.h"
#include "core/base/math.h"

namespace milkink {

inline const std::vector<std::string> kExportFormats = {"glb", "obj", "html", "tif"};

struct ExportOptions {
  /// .glb and .obj: a clear wall around a textured sheet, for path tracers, in place of one textured shell.
  bool two_shells = false;
  /// The longest side of a texture. Every viewer takes this size.
  int texture_size = 4096;
  /// .tif: "milk" or "ink", a cone's fan in place of a cylinder's strip, and the resolution (by default the rollout's).
  std::string pass = "milk";
  bool fan = false;
  std::optional<double> dpi;
};

struct Exported {
  std::vector<fs::path> files;
  /// Otherwise the vessel's size is a guess.
  bool true_scale = true;
  /// The vessel's width and height, or the rollout picture's.
  dvec2 size_mm{0};
  /// .tif: the least and the greatest width of a row in the picture over its width on the vessel.
  std::optional<dvec2> stretch;
};

/// The one of `kExportFormats` that the name ends in, or an empty string.
std::string export_format_of(const fs::path& file);

/// Writes the material in the format of the file's extension. It replaces only what an export made.
Exported export_material(const fs::path& folder, const fs::path& file, const ExportOptions& options);

}  // namespace milkink
