// Camera RAW through LibRaw. The whole sensor is unpacked, and only the region is developed.

#include <libraw/libraw.h>

#include "core/image/codecs/exif.h"

namespace milkink {
namespace {

class RawDecoder : public Decoder {
 public:
  explicit RawDecoder(fs::path path) : path_(std::move(path)) {
    raw_.set_dataerror_handler([](void* damaged, const char*, int) { *static_cast<bool*>(damaged) = true; }, &damaged_);
    check(raw_.open_file(path_.c_str()));
    const libraw_data_t& data = raw_.imgdata;
    stored_size = {data.sizes.width, data.sizes.height};
    orientation = "12435867"[data.sizes.flip & 7] - '0';
    info.exposure_s = if_positive(data.other.shutter);
    info.f_number = if_positive(data.other.aperture);
    info.iso = if_positive(data.other.iso_speed);
    info.focal_px = focal_px_from_35mm(data.lens.FocalLengthIn35mmFormat, stored_size);
    const float* gains =
        data.color.cam_mul[0] > 0 && data.color.cam_mul[1] > 0 ? data.color.cam_mul : data.color.pre_mul;
    if (gains[1] > 0) info.white_balance = vec3(gains[0], gains[1], gains[2]) / gains[1];
  }

 private:
  void check(int status) const {
    if (status != LIBRAW_SUCCESS) throw damaged_image(path_, libraw_strerror(status));
    if (damaged_) throw damaged_image(path_, "its data ends early or is corrupt");
  }

  /// Linear, with the same gains for every frame whatever it shows.
  void choose_development(const CropRequest& request) {
    libraw_output_params_t& params = raw_.imgdata.params;
    params.gamm[0] = params.gamm[1] = 1;
    params.no_auto_bright = 1;
    params.adjust_maximum_thr = 0;
    params.output_color = 1;  // sRGB primaries
    params.user_flip = 0;
    params.user_qual = 2;  // patterned pixel grouping: near the best methods on smooth glass, and much faster
    params.half_size = request.reduction > 1 && raw_.imgdata.idata.filters != 0 ? 1 : 0;
    const vec3 gains = request.white_balance.value_or(info.white_balance.value_or(vec3(1)));
    for (int c = 0; c < 4; ++c) params.user_mul[c] = gains[c == 3 ? 1 : c];
  }

  Crop read_stored(Rect region, const CropRequest& request) override {
    choose_development(request);
    // Demosaicing needs a margin, and the box must start where every colour filter pattern does.
    constexpr int kMargin = 8, kPeriod = 48;
    const ivec2 corner(region.x, region.y), low = glm::max(corner - kMargin, 0) / kPeriod * kPeriod;
    const ivec2 box = glm::min(corner + ivec2(region.width, region.height) + 2 * kMargin, stored_size) - low;
    for (int i = 0; i < 4; ++i) raw_.imgdata.params.cropbox[i] = i < 2 ? low[i] : box[i - 2];
    check(raw_.unpack());
    check(raw_.dcraw_process());

    const int shrink = raw_.imgdata.params.half_size != 0 ? 2 : 1;
    const ivec2 developed(raw_.imgdata.sizes.iwidth, raw_.imgdata.sizes.iheight), start = (corner - low) / shrink;
    const ivec2 size = glm::min((ivec2(region.width, region.height) + shrink - 1) / shrink, developed - start);
    if (size.x < 1 || size.y < 1) throw damaged_image(path_, "this sensor's layout is not supported");
    Crop crop = linear_crop({start.x, start.y, size.x, size.y}, request.reduction / shrink,
                            ColourSpace::find({}, NamedSpace::kLinear), 4,
                            [&](int y) { return raw_.imgdata.image[y * developed.x + start.x]; });
    crop.region = {region.x, region.y, crop.region.width * shrink, crop.region.height * shrink};
    return crop;
  }

  fs::path path_;
  LibRaw raw_;
  bool damaged_ = false;
};

}  // namespace

std::unique_ptr<Decoder> open_raw(const fs::path& path) { return std::make_unique<RawDecoder>(path); }

}  // namespace milkink
