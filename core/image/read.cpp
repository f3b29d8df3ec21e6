#include "core/image/read.h"

#include <set>

#include "core/base/files.h"
#include "core/image/codecs/decoder.h"

namespace milkink {
bool is_raw_file(const fs::path& path) {
  static const std::set<std::string> raw = {".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dng", ".fff", ".iiq", ".mos",
                                            ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".rwl", ".srw"};
  return raw.contains(extension_of(path));
}

bool is_image_file(const fs::path& path) {
  static const std::set<std::string> developed = {".jpg",  ".jpeg", ".png",  ".tif", ".tiff",
                                                  ".heic", ".heif", ".webp", ".exr"};
  return developed.contains(extension_of(path)) || is_raw_file(path);
}

ImageInfo read_image_info(const fs::path& path) { return open_decoder(path)->upright_info(); }

Crop read_crop(const fs::path& path, const CropRequest& request) { return open_decoder(path)->read_upright(request); }

Crop read_reduced(const fs::path& path, int longest) {
  const ivec2 size = read_image_info(path).size;
  int reduction = 1;
  while (reduction < 8 && std::max(size.x, size.y) / (2 * reduction) >= longest) reduction *= 2;
  return read_crop(path, {.reduction = reduction});
}

Image read_image(const fs::path& path) { return read_crop(path, {}).pixels; }

}  // namespace milkink
