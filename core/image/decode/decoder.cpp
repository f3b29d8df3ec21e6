#include "core/image/decode/decoder.h"

#include <opencv2/core.hpp>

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

std::optional<double> focal_px_from(const ExifLens& lens, ivec2 stored_size) {
  if (lens.focal_35mm > 0) return lens.focal_35mm * glm::length(dvec2(stored_size)) / glm::length(dvec2(36, 24));
  const double unit_mm = lens.plane_unit == 3 ? 10 : lens.plane_unit == 4 ? 1 : 25.4;
  const double resized = lens.pixel_x_dimension > 0 ? stored_size.x / lens.pixel_x_dimension : 1;
  return if_positive(lens.focal_mm * lens.plane_resolution / unit_mm * resized);
}

}  // namespace milkink
