#pragma once

#include <vector>

#include "core/base/error.h"

namespace milkink {

/// The pictures of a folder, in the order in which they were taken. Hidden files and anything that is not a picture
/// are ignored, a RAW+JPEG pair counts once, and a counter may roll over from 9999 to 0001.
std::vector<fs::path> list_frame_files(const fs::path& folder);

std::vector<fs::path> list_video_files(const fs::path& folder);

/// The folders inside a folder, in natural order, without the hidden ones.
std::vector<fs::path> list_folders(const fs::path& folder);

}  // namespace milkink
