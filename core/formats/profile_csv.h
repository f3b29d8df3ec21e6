#pragma once

#include "core/base/error.h"
#include "core/optics/profile.h"

namespace milkink {

/// Reads the columns r_mm and y_mm, as we write them or as a spreadsheet saves them. Points stay in the file's order.
Profile read_profile(const fs::path& path);
Profile parse_profile(std::string_view text, const fs::path& path);

std::string profile_text(const Profile& profile);
void write_profile(const fs::path& path, const Profile& profile);

}  // namespace milkink
