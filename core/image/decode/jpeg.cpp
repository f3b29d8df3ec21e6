// JPEG through libjpeg-turbo, which can skip the rows and columns outside a strip and reduce while it decodes.

#include <cstdio>
// jpeglib.h needs FILE, so it comes second.
#include <jerror.h>
#include <jpeglib.h>
#include <libexif/exif-data.h>

#include <array>
#include <cstring>

#include "core/image/decode/colour_space.h"
#include "core/image/decode/decoder.h"

namespace milkink {
namespace {

class Exif {
 public:
  explicit Exif(const jpeg_decompress_struct& jpeg) : data_(exif_data_new(), exif_data_unref) {
    exif_data_unset_option(data_.get(), EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
    for (jpeg_saved_marker_ptr marker = jpeg.marker_list; marker != nullptr; marker = marker->next) {
      if (marker->marker != JPEG_APP0 + 1 || marker->data_length < 6 || std::memcmp(marker->data, "Exif", 4) != 0)
        continue;
      exif_data_load_data(data_.get(), marker->data, marker->data_length);
      break;
    }
  }

  /// 0 if the tag is absent.
  double number(ExifTag tag, ExifIfd where = EXIF_IFD_EXIF) const {
    const ExifEntry* entry = exif_content_get_entry(data_->ifd[where], tag);
    if (entry == nullptr || entry->size < exif_format_get_size(entry->format)) return 0;
    const ExifByteOrder order = exif_data_get_byte_order(data_.get());
    if (entry->format == EXIF_FORMAT_SHORT) return exif_get_short(entry->data, order);
    if (entry->format == EXIF_FORMAT_LONG) return exif_get_long(entry->data, order);
    if (entry->format != EXIF_FORMAT_RATIONAL) return 0;
    const ExifRational ratio = exif_get_rational(entry->data, order);
    return ratio.denominator > 0 ? static_cast<double>(ratio.numerator) / ratio.denominator : 0;
  }

  /// Cameras set to Adobe RGB say so only with this tag.
  bool says_adobe_rgb() const {
    const ExifEntry* entry =
        exif_content_get_entry(data_->ifd[EXIF_IFD_INTEROPERABILITY], EXIF_TAG_INTEROPERABILITY_INDEX);
    return entry != nullptr && entry->size >= 3 && std::memcmp(entry->data, "R03", 3) == 0;
  }

 private:
  std::unique_ptr<ExifData, void (*)(ExifData*)> data_;
};

using File = std::unique_ptr<FILE, int (*)(FILE*)>;

class JpegDecoder : public Decoder {
 public:
  JpegDecoder(fs::path path, File file) : path_(std::move(path)), file_(std::move(file)) {
    jpeg_.err = jpeg_std_error(&errors_);
    errors_.error_exit = fail;
    errors_.emit_message = [](j_common_ptr jpeg, int level) {
      // Left to itself the library fills what is missing with grey. Stray bytes and odd headers lose nothing.
      const int code = jpeg->err->msg_code;
      if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR && code != JWRN_NOT_SEQUENTIAL &&
          code != JWRN_BOGUS_ICC && code != JWRN_ADOBE_XFORM) {
        fail(jpeg);
      }
    };
    jpeg_.client_data = this;
    jpeg_create_decompress(&jpeg_);
  }
  ~JpegDecoder() override { jpeg_destroy_decompress(&jpeg_); }
  JpegDecoder(const JpegDecoder&) = delete;
  JpegDecoder& operator=(const JpegDecoder&) = delete;

  void read_header() {
    jpeg_stdio_src(&jpeg_, file_.get());
    jpeg_save_markers(&jpeg_, JPEG_APP0 + 1, 0xFFFF);
    jpeg_save_markers(&jpeg_, JPEG_APP0 + 2, 0xFFFF);
    jpeg_read_header(&jpeg_, TRUE);
    stored_size = {jpeg_.image_width, jpeg_.image_height};
    check_image_size(path_, stored_size);
    check_for_end();

    const Exif exif(jpeg_);
    orientation = static_cast<int>(std::min(exif.number(EXIF_TAG_ORIENTATION, EXIF_IFD_0), 9.0));
    info.clips = true;
    info.exposure_s = if_positive(exif.number(EXIF_TAG_EXPOSURE_TIME));
    info.f_number = if_positive(exif.number(EXIF_TAG_FNUMBER));
    info.iso = if_positive(exif.number(EXIF_TAG_ISO_SPEED_RATINGS));
    info.focal_px =
        focal_px_from({exif.number(EXIF_TAG_FOCAL_LENGTH), exif.number(EXIF_TAG_FOCAL_LENGTH_IN_35MM_FILM),
                       exif.number(EXIF_TAG_FOCAL_PLANE_X_RESOLUTION),
                       exif.number(EXIF_TAG_FOCAL_PLANE_RESOLUTION_UNIT), exif.number(EXIF_TAG_PIXEL_X_DIMENSION)},
                      stored_size);
    tagged_ = exif.says_adobe_rgb() ? NamedSpace::kAdobeRgb : NamedSpace::kSrgb;
  }

 private:
  [[noreturn]] static void fail(j_common_ptr jpeg) {
    std::array<char, JMSG_LENGTH_MAX> text{};
    jpeg->err->format_message(jpeg, text.data());
    throw damaged_image(static_cast<JpegDecoder*>(jpeg->client_data)->path_,
                        jpeg->err->msg_code == JWRN_JPEG_EOF ? "the file ends early" : text.data());
  }

  /// A strip of rows near the top would decode without ever meeting the cut. The end marker is looked for from the
  /// back, since cameras append previews and padding.
  void check_for_end() {
    FILE* file = file_.get();
    const long resume = std::ftell(file), scan = resume - static_cast<long>(jpeg_.src->bytes_in_buffer);
    std::fseek(file, 0, SEEK_END);
    const long size = std::ftell(file);
    std::string block;
    for (long end = size; block.find("\xFF\xD9") == std::string::npos; end -= std::ssize(block) - 1) {
      block.resize(std::min(4096L, end - scan));
      std::fseek(file, end - std::ssize(block), SEEK_SET);
      if (block.size() < 2 || std::fread(block.data(), block.size(), 1, file) != 1) {
        throw damaged_image(path_, fmt::format("the file ends early, at {} kB", size / 1000));
      }
    }
    std::fseek(file, resume, SEEK_SET);
  }

  const ColourSpace& colour_space() {
    JOCTET* bytes = nullptr;
    unsigned int size = 0;
    jpeg_read_icc_profile(&jpeg_, &bytes, &size);
    const std::unique_ptr<JOCTET, void (*)(void*)> owner(bytes, std::free);
    return ColourSpace::find({reinterpret_cast<const char*>(bytes), size}, tagged_);
  }

  Crop read_stored(Rect region, const CropRequest& request) override {
    const ColourSpace& space = colour_space();
    const int step = request.reduction;
    jpeg_.out_color_space = JCS_RGB;
    jpeg_.scale_num = 1;
    jpeg_.scale_denom = step;
    jpeg_start_decompress(&jpeg_);
    const ivec2 corner = ivec2(region.x, region.y) / step,
                size = (ivec2(region.width, region.height) + step - 1) / step;
    // Colour is interpolated between blocks, so the columns at a crop's edge need their neighbours.
    JDIMENSION left = std::max(corner.x - 2, 0);
    JDIMENSION columns = std::min<JDIMENSION>(corner.x + size.x + 2, jpeg_.output_width) - left;
    if (columns < jpeg_.output_width) jpeg_crop_scanline(&jpeg_, &left, &columns);
    if (corner.y > 0) jpeg_skip_scanlines(&jpeg_, corner.y);

    Crop crop{Image(size.x, size.y), {region.x, region.y, size.x * step, size.y * step}};
    std::vector<uint8_t> samples(size_t{3} * columns);
    for (int y = 0; y < size.y; ++y) {
      JSAMPROW row = samples.data();
      jpeg_read_scanlines(&jpeg_, &row, 1);
      space.to_linear(&samples[size_t{3} * (corner.x - left)], 3, size.x, &crop.pixels(0, y));
    }
    return crop;
  }

  fs::path path_;
  File file_;
  jpeg_decompress_struct jpeg_{};
  jpeg_error_mgr errors_{};
  NamedSpace tagged_ = NamedSpace::kSrgb;
};

}  // namespace

std::unique_ptr<Decoder> open_jpeg(const fs::path& path) {
  File file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) throw Error("{}: cannot be read ({}). Check its permissions.", path, std::strerror(errno));
  if (std::fgetc(file.get()) != 0xFF || std::fgetc(file.get()) != 0xD8) return nullptr;
  std::rewind(file.get());
  auto decoder = std::make_unique<JpegDecoder>(path, std::move(file));
  decoder->read_header();
  return decoder;
}

}  // namespace milkink
