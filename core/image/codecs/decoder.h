#pragma once

#include <functional>
#include <memory>

#include "core/image/codecs/colour_space.h"
#include "core/image/read.h"
#include "core/image/rows.h"

namespace milkink {

/// One open picture. A format's decoder works in the stored orientation, and this class turns it upright.
class Decoder {
 public:
  Decoder() = default;
  virtual ~Decoder() = default;
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  ImageInfo upright_info() const;
  /// Call it once.
  Crop read_upright(const CropRequest& request);

  ivec2 stored_size{0};
  int orientation = 1;               // as in EXIF
  ImageInfo info = {.clips = true};  // all but its size
  std::string software;              // that wrote it, in the formats that we write

 protected:
  /// `region` lies inside the stored picture, and its corner is on a multiple of the reduction.
  virtual Crop read_stored(Rect region, const CropRequest& request) = 0;
};

/// Chooses the format by the file's first bytes, or by its name where they do not tell.
std::unique_ptr<Decoder> open_decoder(const fs::path& path);

std::unique_ptr<Decoder> open_exr(const fs::path& path);
std::unique_ptr<Decoder> open_heif(const fs::path& path);
std::unique_ptr<Decoder> open_jpeg(const fs::path& path);
std::unique_ptr<Decoder> open_png(const fs::path& path);
std::unique_ptr<Decoder> open_raw(const fs::path& path);
std::unique_ptr<Decoder> open_texture(const fs::path& path);
std::unique_ptr<Decoder> open_tiff(const fs::path& path);
std::unique_ptr<Decoder> open_webp(const fs::path& path);

using File = std::unique_ptr<FILE, int (*)(FILE*)>;
File open_for_reading(const fs::path& path);

Error damaged_image(const fs::path& path, std::string_view cause);
void check_image_size(const fs::path& path, ivec2 size);

/// Makes a crop of the region. `samples_at(y)` is called for each of its rows from the top, and points to its first
/// pixel there.
template <class SamplesAt>
Crop linear_crop(Rect region, int reduction, const ColourSpace& space, int channels, const SamplesAt& samples_at) {
  RowReducer rows(region, reduction);
  for (int y = region.y; y < region.y + region.height; ++y, rows.keep())
    space.to_linear(samples_at(y), channels, region.width, rows.next_row());
  return rows.finish();
}

}  // namespace milkink
