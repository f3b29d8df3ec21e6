#include "core/image/codecs/decoder.h"

#include <cstring>
#include <opencv2/core.hpp>

#include "core/base/files.h"
#include "core/image/opencv.h"

namespace milkink {
namespace {

constexpr double kMaxMegapixels = 260;
constexpr int kMaxSide = 65500;

/// An EXIF orientation: to stand upright, the stored picture is transposed and then mirrored.
struct Turn {
  bool transpose, mirror_x, mirror_y;

  explicit Turn(int exif)
      : transpose(exif >= 5 && exif <= 8),
        mirror_x(exif == 2 || exif == 3 || exif == 6 || exif == 7),
        mirror_y(exif == 3 || exif == 4 || exif == 7 || exif == 8) {}

  Rect transposed(Rect r) const { return transpose ? Rect{r.y, r.x, r.height, r.width} : r; }

  Rect mirrored(Rect r, ivec2 upright) const {
    return {mirror_x ? upright.x - r.x - r.width : r.x, mirror_y ? upright.y - r.y - r.height : r.y, r.width, r.height};
  }
};

auto opener_for(const fs::path& path) {
  if (std::error_code error; fs::exists(path, error) && !fs::is_regular_file(path, error))
    throw Error("{}: is not a file. Name a picture.", path);
  std::string start(12, '\0');
  if (std::fread(start.data(), 1, start.size(), open_for_reading(path).get()) == 0)
    throw damaged_image(path, "the file is empty");
  if (start.starts_with("\xFF\xD8")) return open_jpeg;
  if (is_raw_file(path)) return open_raw;
  if (start.starts_with("\x89PNG")) return open_png;
  if (start.starts_with("II") || start.starts_with("MM")) return open_tiff;
  if (start.starts_with("\x76\x2F\x31\x01")) return open_exr;
  if (start.substr(4, 4) == "ftyp") return open_heif;
  if (start.ends_with("WEBP")) return open_webp;
  if (start.starts_with("#?") || start.starts_with("BM") || extension_of(path) == ".tga") return open_texture;
  throw damaged_image(path, "it is not in a format that we know");
}

}  // namespace

ImageInfo Decoder::upright_info() const {
  ImageInfo upright = info;
  upright.size = Turn(orientation).transpose ? ivec2(stored_size.y, stored_size.x) : stored_size;
  return upright;
}

Crop Decoder::read_upright(const CropRequest& request) {
  const Turn turn(orientation);
  const ivec2 size = upright_info().size;
  const Rect asked = turn.transposed(turn.mirrored(request.region.value_or(Rect{0, 0, size.x, size.y}), size));
  const int step = request.reduction;
  const ivec2 low = glm::clamp(ivec2(asked.x, asked.y), ivec2(0), stored_size - 1) / step * step;
  const ivec2 end = glm::max(ivec2(asked.x + asked.width, asked.y + asked.height), low + 1);
  const ivec2 high = glm::min((end + step - 1) / step * step, stored_size);

  Crop crop = read_stored({low.x, low.y, high.x - low.x, high.y - low.y}, request);
  if (turn.transpose) {
    Image turned(crop.pixels.height, crop.pixels.width);
    cv::transpose(as_mat(crop.pixels), as_mat(turned));
    crop.pixels = std::move(turned);
  }
  if (turn.mirror_x) cv::flip(as_mat(crop.pixels), as_mat(crop.pixels), 1);
  if (turn.mirror_y) cv::flip(as_mat(crop.pixels), as_mat(crop.pixels), 0);
  crop.region = turn.mirrored(turn.transposed(crop.region), size);
  return crop;
}

Error damaged_image(const fs::path& path, std::string_view cause) {
  return Error("{}: cannot be read as a picture: {}.\nCopy it from the card again, or delete it.", path, cause);
}

void check_image_size(const fs::path& path, ivec2 size) {
  if (std::min(size.x, size.y) < 1 || std::max(size.x, size.y) > kMaxSide || 1e-6 * size.x * size.y > kMaxMegapixels) {
    throw Error("{}: claims to be {} by {} pixels, and the limit is {} megapixels. Check that it is not damaged.", path,
                size.x, size.y, kMaxMegapixels);
  }
}

File open_for_reading(const fs::path& path) {
  File file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) throw Error("{}: cannot be read ({}). Check the name and its permissions.", path, std::strerror(errno));
  return file;
}

std::unique_ptr<Decoder> open_decoder(const fs::path& path) {
  std::unique_ptr<Decoder> decoder = opener_for(path)(path);
  check_image_size(path, decoder->stored_size);
  return decoder;
}

}  // namespace milkink
