#pragma once

#include <map>
#include <memory>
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
  std::optional<vec3> white_balance;         // a RAW file's channel gains, as shot
  std::map<std::string, std::string> notes;  // see WriteOptions
};

/// Where things lie in one JPEG file, which a reading of all of it can leave behind to speed up the next.
struct Landmarks;

/// Which part of a picture to read, and how finely.
struct CropRequest {
  std::optional<Rect> region;                  // in the upright picture; by default all of it
  int reduction = 1;                           // 1, 2, 4 or 8: the side of the square of pixels that becomes one
  std::optional<vec3> white_balance;           // for a RAW file, in place of its own
  std::shared_ptr<const Landmarks> landmarks;  // from an earlier crop of the same file
};

/// Part of a picture, upright and in linear light.
struct Crop {
  Image pixels;
  /// What `pixels` spans in the full-size picture. It covers what the picture has of the region asked for, and when
  /// reduced it may reach a part of a pixel past the picture's edge.
  Rect region;
  std::shared_ptr<const Landmarks> landmarks;  // or null

  /// Where a position in the full-size picture lies in `pixels`.
  vec2 locate(vec2 full_px) const {
    return (full_px - vec2(region.x, region.y)) * (static_cast<float>(pixels.width) / static_cast<float>(region.width));
  }
};

/// Whether the name has the extension of a still picture that we read.
bool is_image_file(const fs::path& path);
bool is_raw_file(const fs::path& path);

/// Reads the header alone. An absurd size is refused here, and so is a JPEG that ends early.
ImageInfo read_image_info(const fs::path& path);

/// Decodes as little as the format allows. A file that ends early or is damaged is an error.
Crop read_crop(const fs::path& path, const CropRequest& request);

/// All of the picture, reduced as it is read as far as leaves its longer side at least `longest` pixels.
Crop read_reduced(const fs::path& path, int longest);

/// The whole picture, upright and in linear light.
Image read_image(const fs::path& path);

}  // namespace milkink
