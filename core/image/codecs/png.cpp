// PNG through libpng. Rows below the region are not decoded.

#include <png.h>
#include <zlib.h>

#include <bit>
#include <cstring>

#include "core/image/codecs/encoder.h"
#include "core/image/codecs/exif.h"

namespace milkink {
namespace {

constexpr bool kSwapBytes = std::endian::native == std::endian::little;

void ignore_warning(png_structp /*png*/, const char* /*text*/) {}

class PngDecoder : public Decoder {
 public:
  explicit PngDecoder(fs::path path) : path_(std::move(path)), file_(open_for_reading(path_)) {
    const auto fail = [](png_structp png, const char* text) {
      const auto* self = static_cast<PngDecoder*>(png_get_error_ptr(png));
      throw damaged_image(self->path_, std::feof(self->file_.get()) != 0 ? "the file ends early" : text);
    };
    png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, fail, ignore_warning);
    header_ = png_create_info_struct(png_);
  }
  ~PngDecoder() override { png_destroy_read_struct(&png_, &header_, nullptr); }

  void read_header() {
    png_init_io(png_, file_.get());
    png_read_info(png_, header_);
    stored_size = {png_get_image_width(png_, header_), png_get_image_height(png_, header_)};
    png_uint_32 size = 0;
    png_bytep exif = nullptr;
    if (png_get_eXIf_1(png_, header_, &size, &exif) != 0) take_exif_block({reinterpret_cast<char*>(exif), size}, *this);
    png_textp texts = nullptr;
    for (int i = png_get_text(png_, header_, &texts, nullptr); i-- > 0;) {
      if (std::strcmp(texts[i].key, "Software") == 0) software = texts[i].text;
    }
  }

 private:
  const ColourSpace& colour_space() const {
    png_charp name = nullptr;
    png_bytep icc = nullptr;
    png_uint_32 size = 0;
    int compression = 0;
    png_get_iCCP(png_, header_, &name, &compression, &icc, &size);
    double gamma = 0;
    png_get_gAMA(png_, header_, &gamma);
    return ColourSpace::find({reinterpret_cast<char*>(icc), size},
                             gamma == 1 ? NamedSpace::kLinear : NamedSpace::kSrgb);
  }

  template <class T>
  Crop read_rows(Rect region, int reduction, bool interlaced) {
    const int channels = png_get_channels(png_, header_);
    const size_t stride = static_cast<size_t>(stored_size.x) * channels, step = interlaced ? stride : 0;
    std::vector<T> samples(stride + step * stored_size.y);
    const auto read_row = [&](int y) { png_read_row(png_, reinterpret_cast<png_bytep>(&samples[y * step]), nullptr); };
    // Each pass of an interlaced picture adds to every row, so all but the last must be read whole.
    for (int i = 0; interlaced && i < (PNG_INTERLACE_ADAM7_PASSES - 1) * stored_size.y; ++i)
      read_row(i % stored_size.y);
    for (int y = 0; y < region.y; ++y) read_row(y);
    return linear_crop(region, reduction, colour_space(), channels, [&](int y) {
      read_row(y);
      return &samples[y * step + static_cast<size_t>(region.x) * channels];
    });
  }

  Crop read_stored(Rect region, const CropRequest& request) override {
    png_set_expand(png_);
    if (kSwapBytes) png_set_swap(png_);
    const bool interlaced = png_set_interlace_handling(png_) > 1;
    png_read_update_info(png_, header_);
    return png_get_bit_depth(png_, header_) == 16 ? read_rows<uint16_t>(region, request.reduction, interlaced)
                                                  : read_rows<uint8_t>(region, request.reduction, interlaced);
  }

  fs::path path_;
  File file_;
  png_structp png_ = nullptr;
  png_infop header_ = nullptr;
};

std::string encode(const void* samples, int depth, ivec2 size, const WriteOptions& options) {
  struct Writer {
    png_structp png = png_create_write_struct(
        PNG_LIBPNG_VER_STRING, nullptr,
        [](png_structp, const char* text) { throw Error("a PNG could not be encoded ({}).", text); }, ignore_warning);
    png_infop header = png_create_info_struct(png);
    ~Writer() { png_destroy_write_struct(&png, &header); }
  } writer;
  png_structp png = writer.png;
  png_infop header = writer.header;
  std::string bytes;
  const auto append = [](png_structp from, png_bytep data, size_t count) {
    static_cast<std::string*>(png_get_io_ptr(from))->append(reinterpret_cast<char*>(data), count);
  };
  png_set_write_fn(png, &bytes, append, [](png_structp) {});
  png_set_IHDR(png, header, size.x, size.y, depth, PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
               PNG_FILTER_TYPE_DEFAULT);
  png_set_sRGB(png, header, PNG_sRGB_INTENT_RELATIVE);
  const png_text text{PNG_TEXT_COMPRESSION_NONE, const_cast<char*>("Software"), const_cast<char*>(kSoftware)};
  png_set_text(png, header, &text, 1);
  const auto per_metre = static_cast<png_uint_32>(std::lround(1000 * options.pixels_per_mm));
  if (per_metre > 0) png_set_pHYs(png, header, per_metre, per_metre, PNG_RESOLUTION_METER);
  // On photographs these come near the best size in a fraction of the time.
  png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_SUB);
  png_set_compression_strategy(png, Z_RLE);
  png_write_info(png, header);
  if (kSwapBytes) png_set_swap(png);
  for (int y = 0; y < size.y; ++y)
    png_write_row(png, static_cast<png_const_bytep>(samples) + y * png_get_rowbytes(png, header));
  png_write_end(png, nullptr);
  return bytes;
}

}  // namespace

std::unique_ptr<Decoder> open_png(const fs::path& path) {
  auto decoder = std::make_unique<PngDecoder>(path);
  decoder->read_header();
  return decoder;
}

std::string encode_png(std::span<uint8_t> samples, ivec2 size, const WriteOptions& options) {
  return encode(samples.data(), 8, size, options);
}

std::string encode_png(std::span<uint16_t> samples, ivec2 size, const WriteOptions& options) {
  return encode(samples.data(), 16, size, options);
}

}  // namespace milkink
