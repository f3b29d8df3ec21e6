#pragma once

#include <memory>

#include "core/image/read.h"
#include "core/image/rows.h"

namespace milkink {

/// One open picture. A format's decoder works in the stored orientation, and this class turns it upright.
class Decoder {
 public:
  virtual ~Decoder() = default;

  ImageInfo upright_info() const;
  Crop read_upright(const CropRequest& request);

  ivec2 stored_size{0};
  int orientation = 1;  // as in EXIF
  ImageInfo info;       // all but its size

 protected:
  /// `region` lies inside the stored picture, and its corner is on a multiple of the reduction.
  virtual Crop read_stored(Rect region, const CropRequest& request) = 0;
};

/// Returns null if the file is not a JPEG, whatever its name.
std::unique_ptr<Decoder> open_jpeg(const fs::path& path);
std::unique_ptr<Decoder> open_raw(const fs::path& path);
std::unique_ptr<Decoder> open_with_oiio(const fs::path& path);

Error damaged_image(const fs::path& path, std::string_view cause);
void check_image_size(const fs::path& path, ivec2 size);

/// What EXIF says of the lens. Absent values are 0.
struct ExifLens {
  double focal_mm = 0, focal_35mm = 0, plane_resolution = 0, plane_unit = 0, pixel_x_dimension = 0;
};
std::optional<double> focal_px_from(const ExifLens& lens, ivec2 stored_size);

inline std::optional<double> if_positive(double value) { return value > 0 ? std::optional(value) : std::nullopt; }

}  // namespace milkink
