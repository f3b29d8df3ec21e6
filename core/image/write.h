#pragma once

#include <map>
#include <string>

#include "core/base/error.h"
#include "core/image/rows.h"

namespace milkink {

struct WriteOptions {
  bool deep = false;  // 32-bit EXR in place of half floats; 16-bit PNG in place of 8. TIFF is always 16-bit.
  int jpeg_quality = 92;
  double pixels_per_mm = 0;                  // the true scale, if it has one
  std::map<std::string, std::string> notes;  // kept by EXR, and read back in ImageInfo
};

/// The bytes of an image file. ".exr" is linear; ".png", ".jpg" and ".tif" are sRGB, clamped to 0 to 1.
std::string encode_image(const Image& image, const std::string& extension, const WriteOptions& options = {});

/// Throws unless `write_image` knows the extension and would not replace a camera's picture. Call it before long work.
void check_image_destination(const fs::path& path);

/// Writes the file whole or not at all, in the format of its extension.
void write_image(const fs::path& path, const Image& image, const WriteOptions& options = {});

/// Writes an EXR of half floats without holding it whole. Stage its folder: a failure leaves part of the file.
/// Returns `reduced_copy(rows, longest)`, which it makes on the way.
Image write_exr_rows(const fs::path& path, const ImageRows& rows, int longest);

}  // namespace milkink
