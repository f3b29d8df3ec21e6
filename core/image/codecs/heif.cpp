// HEIC through libheif, which turns the picture upright itself and decodes only the whole of it.

#include <libheif/heif.h>

#include "core/image/codecs/exif.h"

namespace milkink {
namespace {

template <class T, auto Release>
using Owned = std::unique_ptr<T, std::integral_constant<decltype(Release), Release>>;

class HeifDecoder : public Decoder {
 public:
  explicit HeifDecoder(fs::path path) : path_(std::move(path)) {
    check(heif_context_read_from_file(file_.get(), path_.c_str(), nullptr));
    heif_image_handle* handle = nullptr;
    check(heif_context_get_primary_image_handle(file_.get(), &handle));
    handle_.reset(handle);
    stored_size = {heif_image_handle_get_width(handle), heif_image_handle_get_height(handle)};
    heif_item_id id = 0;
    if (heif_image_handle_get_list_of_metadata_block_IDs(handle, "Exif", &id, 1) < 1) return;
    std::string exif(heif_image_handle_get_metadata_size(handle, id), '\0');
    check(heif_image_handle_get_metadata(handle, id, exif.data()));
    take_exif_block(exif.erase(0, 4), *this);  // an offset comes first
    orientation = 1;
  }

 private:
  void check(const heif_error& error) const {
    if (error.code != heif_error_Ok) throw damaged_image(path_, error.message);
  }

  const ColourSpace& colour_space() const {
    std::string icc(heif_image_handle_get_raw_color_profile_size(handle_.get()), '\0');
    if (!icc.empty()) check(heif_image_handle_get_raw_color_profile(handle_.get(), icc.data()));
    heif_color_profile_nclx* tags = nullptr;
    if (heif_image_handle_get_nclx_color_profile(handle_.get(), &tags).code != heif_error_Ok)
      return ColourSpace::find(icc, NamedSpace::kSrgb);
    const Owned<heif_color_profile_nclx, heif_nclx_color_profile_free> owner(tags);
    return ColourSpace::find(icc, space_from_tags(path_, tags->color_primaries, tags->transfer_characteristics));
  }

  Crop read_stored(Rect region, const CropRequest& request) override {
    const int bits = heif_image_handle_get_luma_bits_per_pixel(handle_.get());
    heif_image* image = nullptr;
    check(heif_decode_image(handle_.get(), &image, heif_colorspace_RGB,
                            bits > 8 ? heif_chroma_interleaved_RRGGBB_LE : heif_chroma_interleaved_RGB, nullptr));
    const Owned<heif_image, heif_image_release> owner(image);
    if (heif_image_get_width(image, heif_channel_interleaved) < stored_size.x ||
        heif_image_get_height(image, heif_channel_interleaved) < stored_size.y)
      throw damaged_image(path_, "it is smaller than it claims");
    int stride = 0;
    const uint8_t* bytes = heif_image_get_plane_readonly(image, heif_channel_interleaved, &stride);
    const auto first_at = [&](int y) {
      return bytes + static_cast<ptrdiff_t>(y) * stride + (bits > 8 ? 6L : 3L) * region.x;
    };
    if (bits <= 8) return linear_crop(region, request.reduction, colour_space(), 3, first_at);
    std::vector<uint16_t> row(size_t{3} * region.width);
    return linear_crop(region, request.reduction, colour_space(), 3, [&](int y) {
      const uint8_t* pair = first_at(y);
      for (size_t i = 0; i < row.size(); ++i, pair += 2)
        row[i] = (pair[0] | pair[1] << 8) * 65535U / ((1U << bits) - 1);
      return row.data();
    });
  }

  fs::path path_;
  Owned<heif_context, heif_context_free> file_{heif_context_alloc()};
  Owned<heif_image_handle, heif_image_handle_release> handle_;
};

}  // namespace

std::unique_ptr<Decoder> open_heif(const fs::path& path) { return std::make_unique<HeifDecoder>(path); }

}  // namespace milkink
