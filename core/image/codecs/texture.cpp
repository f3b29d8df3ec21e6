// The formats that only scenes use, through stb_image: Radiance HDR, TGA and BMP.

#include <stb_image.h>

#include "core/image/codecs/decoder.h"

namespace milkink {
namespace {

class TextureDecoder : public Decoder {
 public:
  explicit TextureDecoder(fs::path path) : path_(std::move(path)) {
    if (stbi_info(path_.c_str(), &stored_size.x, &stored_size.y, nullptr) == 0) throw damaged();
    info.clips = stbi_is_hdr(path_.c_str()) == 0;
  }

 private:
  Error damaged() const { return damaged_image(path_, stbi_failure_reason()); }

  template <class T>
  Crop read_with(T* (*load)(const char*, int*, int*, int*, int), Rect region, int reduction) const {
    ivec2 size(0);
    const std::unique_ptr<T, void (*)(void*)> samples(load(path_.c_str(), &size.x, &size.y, nullptr, 3),
                                                      stbi_image_free);
    if (!samples || size != stored_size) throw damaged();
    return linear_crop(region, reduction, ColourSpace::find({}, NamedSpace::kSrgb), 3,
                       [&](int y) { return samples.get() + 3 * (static_cast<size_t>(y) * size.x + region.x); });
  }

  Crop read_stored(Rect region, const CropRequest& request) override {
    return info.clips ? read_with(stbi_load, region, request.reduction)
                      : read_with(stbi_loadf, region, request.reduction);
  }

  fs::path path_;
};

}  // namespace

std::unique_ptr<Decoder> open_texture(const fs::path& path) { return std::make_unique<TextureDecoder>(path); }

}  // namespace milkink
