// JPEG through libjpeg-turbo, which can skip the rows and columns outside a strip and reduce while it decodes.

#include <unistd.h>

#include <array>
#include <cstring>

#include "core/image/codecs/encoder.h"
#include "core/image/codecs/exif.h"
#include "core/image/codecs/jpeg_extract.h"
// It needs jpeglib.h, so it comes last.
#include <jerror.h>

namespace milkink {
namespace {

/// Colour is interpolated between blocks, so the pixels at a crop's edge need this many neighbours.
constexpr int kContext = 2;
constexpr int kExifMarker = JPEG_APP0 + 1, kProfileMarker = JPEG_APP0 + 2;
constexpr double kLargestShareExtracted = 0.5;

std::string message_of(j_common_ptr jpeg) {
  std::array<char, JMSG_LENGTH_MAX> text{};
  jpeg->err->format_message(jpeg, text.data());
  return text.data();
}

class JpegDecoder : public Decoder {
 public:
  explicit JpegDecoder(fs::path path) : path_(std::move(path)), file_(open_for_reading(path_)) {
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

  void read_header() {
    jpeg_stdio_src(&jpeg_, file_.get());
    for (const int marker : {kExifMarker, kProfileMarker, JPEG_COM}) jpeg_save_markers(&jpeg_, marker, 0xFFFF);
    jpeg_read_header(&jpeg_, TRUE);
    stored_size = {jpeg_.image_width, jpeg_.image_height};
    check_image_size(path_, stored_size);
    check_for_end();
    std::string_view exif;
    for (jpeg_saved_marker_ptr marker = jpeg_.marker_list; marker != nullptr; marker = marker->next) {
      const std::string_view bytes(reinterpret_cast<const char*>(marker->data), marker->data_length);
      if (marker->marker == kExifMarker && bytes.starts_with("Exif") && exif.empty()) exif = bytes;
      if (marker->marker == JPEG_COM) software = bytes;
    }
    tagged_ = take_exif_block(exif, *this);
  }

 private:
  [[noreturn]] static void fail(j_common_ptr jpeg) {
    throw damaged_image(static_cast<JpegDecoder*>(jpeg->client_data)->path_,
                        jpeg->err->msg_code == JWRN_JPEG_EOF ? "the file ends early" : message_of(jpeg));
  }

  /// A strip of rows near the top would decode without ever meeting the cut. The end marker is looked for from the
  /// back, since cameras append previews and padding.
  void check_for_end() {
    FILE* file = file_.get();
    const long resume = std::ftell(file);
    scan_start_ = resume - static_cast<long>(jpeg_.src->bytes_in_buffer);
    std::fseek(file, 0, SEEK_END);
    file_size_ = std::ftell(file);
    std::string block;
    for (long end = file_size_; block.find("\xFF\xD9") == std::string::npos; end -= std::ssize(block) - 1) {
      block.resize(std::min(4096L, end - scan_start_));
      std::fseek(file, end - std::ssize(block), SEEK_SET);
      if (block.size() < 2 || std::fread(block.data(), block.size(), 1, file) != 1) {
        throw damaged_image(path_, fmt::format("the file ends early, at {} kB", file_size_ / 1000));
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

  /// Swaps the picture for an extract that holds the region, if that is quicker. Returns the extract's corner.
  ivec2 narrow_to(Rect region, int step, const Landmarks* landmarks) {
    const double share = 1.0 * region.width * region.height / stored_size.x / stored_size.y;
    if (step < DCTSIZE && share > kLargestShareExtracted) return ivec2(0);
    scale_by(step);
    std::string scan(file_size_ - scan_start_ + kScanPadding, '\0');
    if (pread(fileno(file_.get()), scan.data(), file_size_ - scan_start_, scan_start_) != file_size_ - scan_start_)
      return ivec2(0);
    const int margin = kContext * step;
    extract_ = extract_jpeg(
        jpeg_, std::move(scan),
        {region.x - margin, region.y - margin, region.width + 2 * margin, region.height + 2 * margin}, landmarks);
    if (!extract_) return ivec2(0);
    const J_COLOR_SPACE stored_space = jpeg_.jpeg_color_space;
    jpeg_abort_decompress(&jpeg_);  // which keeps the tables
    jpeg_.src = nullptr;
    jpeg_mem_src(&jpeg_, reinterpret_cast<const unsigned char*>(extract_->bytes.data()), extract_->bytes.size());
    jpeg_read_header(&jpeg_, TRUE);
    jpeg_.jpeg_color_space = stored_space;
    return extract_->corner;
  }

  void scale_by(int step) {
    jpeg_.out_color_space = JCS_RGB;
    jpeg_.scale_num = 1;
    jpeg_.scale_denom = step;
    jpeg_calc_output_dimensions(&jpeg_);
  }

  Crop read_stored(Rect region, const CropRequest& request) override {
    const ColourSpace& space = colour_space();
    const int step = request.reduction;
    const ivec2 corner = (ivec2(region.x, region.y) - narrow_to(region, step, request.landmarks.get())) / step,
                size = (ivec2(region.width, region.height) + step - 1) / step;
    scale_by(step);
    jpeg_start_decompress(&jpeg_);
    JDIMENSION left = std::max(corner.x - kContext, 0);
    JDIMENSION columns = std::min<JDIMENSION>(corner.x + size.x + kContext, jpeg_.output_width) - left;
    if (columns < jpeg_.output_width) jpeg_crop_scanline(&jpeg_, &left, &columns);
    if (corner.y > 0) jpeg_skip_scanlines(&jpeg_, corner.y);

    std::vector<uint8_t> samples(size_t{3} * columns);
    Crop crop = linear_crop({0, 0, size.x, size.y}, 1, space, 3, [&](int) {
      JSAMPROW row = samples.data();
      jpeg_read_scanlines(&jpeg_, &row, 1);
      return &samples[size_t{3} * (corner.x - left)];
    });
    crop.region = {region.x, region.y, size.x * step, size.y * step};
    if (extract_) crop.landmarks = extract_->landmarks;
    return crop;
  }

  fs::path path_;
  File file_;
  long scan_start_ = 0, file_size_ = 0;
  std::optional<JpegExtract> extract_;
  jpeg_decompress_struct jpeg_{};
  jpeg_error_mgr errors_{};
  NamedSpace tagged_ = NamedSpace::kSrgb;
};

}  // namespace

std::unique_ptr<Decoder> open_jpeg(const fs::path& path) {
  auto decoder = std::make_unique<JpegDecoder>(path);
  decoder->read_header();
  return decoder;
}

std::string encode_jpeg(std::span<uint8_t> samples, ivec2 size, const WriteOptions& options) {
  struct Writer {
    jpeg_compress_struct jpeg{};
    unsigned char* bytes = nullptr;
    unsigned long count = 0;
    ~Writer() { jpeg_destroy_compress(&jpeg), std::free(bytes); }
  } writer;
  jpeg_compress_struct& jpeg = writer.jpeg;
  jpeg_error_mgr errors{};
  jpeg.err = jpeg_std_error(&errors);
  errors.error_exit = [](j_common_ptr failed) { throw Error("a JPEG could not be encoded ({}).", message_of(failed)); };
  jpeg_create_compress(&jpeg);
  jpeg_mem_dest(&jpeg, &writer.bytes, &writer.count);
  jpeg.image_width = size.x;
  jpeg.image_height = size.y;
  jpeg.input_components = 3;
  jpeg.in_color_space = JCS_RGB;
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, options.jpeg_quality, TRUE);
  if (options.pixels_per_mm > 0) {
    jpeg.density_unit = 1;  // to the inch
    jpeg.X_density = jpeg.Y_density = std::clamp(std::lround(options.pixels_per_mm * 25.4), 1L, 65535L);
  }
  jpeg_start_compress(&jpeg, TRUE);
  jpeg_write_marker(&jpeg, JPEG_COM, reinterpret_cast<const JOCTET*>(kSoftware), std::strlen(kSoftware));
  for (size_t y = 0; y < jpeg.image_height; ++y) {
    JSAMPROW row = &samples[3 * y * size.x];
    jpeg_write_scanlines(&jpeg, &row, 1);
  }
  jpeg_finish_compress(&jpeg);
  return {reinterpret_cast<char*>(writer.bytes), writer.count};
}

}  // namespace milkink
