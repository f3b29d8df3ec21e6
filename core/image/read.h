#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/base/error.h"
#include "core/image/image.h"

namespace milkink {

/// What an image file says of itself.
struct ImageInfo {
  ivec2 size{0};  // upright, after the EXIF rotation
  std::optional<double> focal_px, exposure_s, f_number, iso;
  bool clips = false;                        // whole-number samples, so values stop at 1
  std::map<std::string, std::string> notes;  // see WriteOptions
};

/// Whether the name has the extension of a still picture that we read.
bool is_image_file(const fs::path& path);
bool is_raw_file(const fs::path& path);

/// Reads the header alone. An absurd size is refused here.
ImageInfo read_image_info(const fs::path& path);

/// The whole picture, upright and in linear light. A file that ends early or is damaged is an error.
Image read_image(const fs::path& path);

}  // namespace milkink
