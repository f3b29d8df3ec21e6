// PNG, TIFF, EXR, HEIC and the rest, through OpenImageIO. Only the rows, or tiles, of the region are decoded.

#include <OpenImageIO/imageio.h>
#include <libheif/heif.h>

#include "core/base/text.h"
#include "core/image/decode/colour_space.h"
#include "core/image/decode/decoder.h"

namespace milkink {
namespace {

constexpr int kMaxChannels = 64;

/// OpenImageIO 2.4 does not pass on a HEIC's colour profile, and phones save Display P3.
const ColourSpace& heic_colour_space(const fs::path& path) {
  const std::unique_ptr<heif_context, void (*)(heif_context*)> file(heif_context_alloc(), heif_context_free);
  heif_image_handle* image = nullptr;
  std::string icc;
  NamedSpace named = NamedSpace::kSrgb;
  if (heif_context_read_from_file(file.get(), path.c_str(), nullptr).code == heif_error_Ok &&
      heif_context_get_primary_image_handle(file.get(), &image).code == heif_error_Ok) {
    icc.resize(heif_image_handle_get_raw_color_profile_size(image));
    if (!icc.empty()) heif_image_handle_get_raw_color_profile(image, icc.data());
    heif_color_profile_nclx* tags = nullptr;
    if (heif_image_handle_get_nclx_color_profile(image, &tags).code == heif_error_Ok) {
      if (tags->color_primaries == heif_color_primaries_SMPTE_EG_432_1) named = NamedSpace::kDisplayP3;
      heif_nclx_color_profile_free(tags);
    }
    heif_image_handle_release(image);
  }
  return ColourSpace::find(icc, named);
}

class OiioDecoder : public Decoder {
 public:
  explicit OiioDecoder(fs::path path) : path_(std::move(path)) {
    OIIO::ImageSpec hints;
    hints.attribute("oiio:UnassociatedAlpha", 1);
    input_ = OIIO::ImageInput::open(path_.string(), &hints);
    if (!input_) throw damaged_image(path_, trim(split(OIIO::geterror(), '\n')[0], " ."));
    input_->threads(1);  // frames are read in parallel
    const OIIO::ImageSpec& spec = input_->spec();
    if (spec.nchannels > kMaxChannels) throw damaged_image(path_, fmt::format("it has over {} channels", kMaxChannels));
    const auto number = [&](const char* name) -> double { return spec.get_float_attribute(name); };
    stored_size = {spec.width, spec.height};
    orientation = spec.get_int_attribute("Orientation", 1);
    info.clips = !spec.format.is_floating_point();
    info.exposure_s = if_positive(number("ExposureTime"));
    info.f_number = if_positive(number("FNumber"));
    info.iso = if_positive(std::max(number("Exif:PhotographicSensitivity"), number("Exif:ISOSpeedRatings")));
    info.focal_px = focal_px_from(
        {number("Exif:FocalLength"), number("Exif:FocalLengthIn35mmFilm"), number("Exif:FocalPlaneXResolution"),
         number("Exif:FocalPlaneResolutionUnit"), number("Exif:PixelXDimension")},
        stored_size);
    for (const auto& attribute : spec.extra_attribs) {
      const std::string name = attribute.name().string();
      if (name.starts_with("milkink:")) info.notes[name.substr(8)] = attribute.get_string();
    }
  }

 private:
  const ColourSpace& colour_space() const {
    const std::string_view format = input_->format_name();
    if (format == "heif") return heic_colour_space(path_);
    const OIIO::ImageSpec& spec = input_->spec();
    const OIIO::ParamValue* icc = spec.find_attribute("ICCProfile");
    const bool linear = format == "png" && lower_case(spec.get_string_attribute("oiio:ColorSpace").str()) == "linear";
    return ColourSpace::find(
        icc != nullptr ? std::string_view(static_cast<const char*>(icc->data()), icc->datasize()) : "",
        linear ? NamedSpace::kLinear : NamedSpace::kSrgb);
  }

  /// Reads the region a band of rows at a time, as samples of type T, and hands each row to `convert`.
  template <class T, class Convert>
  Crop read_bands(Rect region, int reduction, const Convert& convert) {
    const OIIO::ImageSpec& spec = input_->spec();
    const bool tiled = spec.tile_width > 0;
    const int channels = spec.nchannels, band = tiled ? spec.tile_height : 64;
    const int left = tiled ? region.x / spec.tile_width * spec.tile_width : 0;
    const int right =
        tiled ? std::min(OIIO::round_to_multiple(region.x + region.width, spec.tile_width), spec.width) : spec.width;
    const size_t stride = static_cast<size_t>(right - left) * channels;
    const OIIO::TypeDesc type = OIIO::BaseTypeFromC<T>::value;
    std::vector<T> samples(stride * std::min(band, spec.height));
    RowReducer rows(region, reduction);
    for (int top = region.y / band * band; top < region.y + region.height; top += band) {
      const int bottom = std::min(top + band, spec.height);
      const bool read =
          tiled ? input_->read_tiles(0, 0, spec.x + left, spec.x + right, spec.y + top, spec.y + bottom, 0, 1, 0,
                                     channels, type, samples.data())
                : input_->read_scanlines(0, 0, spec.y + top, spec.y + bottom, 0, 0, channels, type, samples.data());
      if (!read || input_->has_error()) {
        throw damaged_image(path_, fmt::format("it ends early or is corrupt ({})", split(input_->geterror(), '\n')[0]));
      }
      for (int y = std::max(top, region.y); y < std::min(bottom, region.y + region.height); ++y) {
        convert(&samples[(y - top) * stride + static_cast<size_t>(region.x - left) * channels], channels, region.width,
                rows.next_row());
        rows.keep();
      }
    }
    return rows.finish();
  }

  Crop read_stored(Rect region, const CropRequest& request) override {
    if (!info.clips) {
      return read_bands<float>(region, request.reduction, [](const float* samples, int channels, int count, vec3* out) {
        for (int i = 0; i < count; ++i, samples += channels) {
          out[i] = channels >= 3 ? vec3(samples[0], samples[1], samples[2]) : vec3(samples[0]);
          if (!std::isfinite(out[i].r + out[i].g + out[i].b)) out[i] = vec3(0);
        }
      });
    }
    const ColourSpace& space = colour_space();
    const auto convert = [&](const auto* samples, int channels, int count, vec3* out) {
      space.to_linear(samples, channels, count, out);
    };
    return input_->spec().format == OIIO::TypeUInt8 ? read_bands<uint8_t>(region, request.reduction, convert)
                                                    : read_bands<uint16_t>(region, request.reduction, convert);
  }

  fs::path path_;
  std::unique_ptr<OIIO::ImageInput> input_;
};

}  // namespace

std::unique_ptr<Decoder> open_with_oiio(const fs::path& path) { return std::make_unique<OiioDecoder>(path); }

}  // namespace milkink
