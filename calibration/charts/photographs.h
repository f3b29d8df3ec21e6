#pragma once

#include <vector>

#include "core/base/error.h"
#include "core/base/math.h"

namespace milkink {

/// The files named, and the pictures in the folders named, each folder in natural order. A RAW+JPEG pair counts once,
/// and the pictures that `calibrate` writes do not count. Throws for a folder with none.
std::vector<fs::path> list_photographs(const std::vector<fs::path>& files_and_folders);

/// Throws if the photographs differ in size.
ivec2 common_size(const std::vector<fs::path>& photographs);

}  // namespace milkink
