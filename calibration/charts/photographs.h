#pragma once

#include <vector>

#include "core/base/error.h"
#include "core/base/math.h"

namespace milkink {

/// The files named, and the frames of the folders named. Throws for a folder with none.
std::vector<fs::path> list_photographs(const std::vector<fs::path>& files_and_folders);

/// Throws if the photographs differ in size.
ivec2 common_size(const std::vector<fs::path>& photographs);

}  // namespace milkink
