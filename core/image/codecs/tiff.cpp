// TIFF through libtiff. Only the strips or tiles of the region are decoded, and of uncompressed rows only its columns
// are read.

#include <lcms2.h>
#include <tiffio.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <opencv2/core.hpp>
#include <sstream>
#include <tiffio.hxx>

#include "core/image/codecs/encoder.h"
#include "core/image/codecs/exif.h"

namespace milkink {
namespace {

constexpr int kMostChannels = 16, kLargestTile = 8192;

using Tiff = std::unique_ptr<TIFF, void (*)(TIFF*)>;

int keep_first_message(TIFF* /*tiff*/, void* kept, const char* /*module*/, const char* format, va_list values) {
  std::array<char, 200> text{};
  std::vsnprintf(text.data(), text.size(), format, values);
  if (auto* message = static_cast<std::string*>(kept); message->empty()) *message = text.data();
  return 1;
}

/// libtiff only warns of a tag that is cut off, and goes on without that colour profile or palette.
int note_lost_tag(TIFF* /*tiff*/, void* lost, const char* /*module*/, const char* format, va_list /*values*/) {
  *static_cast<bool*>(lost) |= std::strstr(format, "IO error") != nullptr;
  return 1;
}

class TiffDecoder : public Decoder {
 public:
  explicit TiffDecoder(fs::path path) : path_(std::move(path)) {
    TIFFOpenOptions* options = TIFFOpenOptionsAlloc();
    TIFFOpenOptionsSetErrorHandlerExtR(options, keep_first_message, &error_);
    TIFFOpenOptionsSetWarningHandlerExtR(options, note_lost_tag, &lost_tag_);
    // Not mapped into memory, where a card that is pulled out would kill the process.
    tiff_.reset(TIFFOpenExt(path_.c_str(), "rm", options));
    TIFFOpenOptionsFree(options);
    check(tiff_ != nullptr);
    if (lost_tag_) throw damaged_image(path_, "the file ends early");
    stored_size = {field<uint32_t>(TIFFTAG_IMAGEWIDTH), field<uint32_t>(TIFFTAG_IMAGELENGTH)};
    orientation = field<uint16_t>(TIFFTAG_ORIENTATION);
    info.clips = field<uint16_t>(TIFFTAG_SAMPLEFORMAT) != SAMPLEFORMAT_IEEEFP;
    if (const char* name = field<char*>(TIFFTAG_SOFTWARE)) software = name;
    if (const auto exif = field<toff_t>(TIFFTAG_EXIFIFD); exif != 0) {
      if (TIFFReadEXIFDirectory(tiff_.get(), exif) != 0) take_exif_tags([&](int tag) { return number(tag); }, *this);
      check(TIFFSetDirectory(tiff_.get(), 0) != 0);
    }
    error_.clear();
  }

 private:
  void check(bool done) const {
    if (!done) throw damaged_image(path_, fmt::format("it ends early or is corrupt ({})", error_));
  }

  template <class T>
  T field(uint32_t tag) const {
    T value{};
    TIFFGetFieldDefaulted(tiff_.get(), tag, &value);
    return value;
  }

  double number(int tag) const {
    const TIFFField* kind = TIFFFindField(tiff_.get(), tag, TIFF_ANY);
    if (kind == nullptr) return 0;
    if (TIFFFieldPassCount(kind) != 0) {
      uint32_t count = 0;  // libtiff fills two bytes of it or four
      const uint16_t* values = nullptr;
      TIFFGetField(tiff_.get(), tag, &count, &values);
      return count > 0 && TIFFFieldDataType(kind) == TIFF_SHORT ? values[0] : 0;
    }
    const int bytes = TIFFFieldSetGetSize(kind);
    if (TIFFFieldDataType(kind) == TIFF_RATIONAL) return bytes == 8 ? field<double>(tag) : field<float>(tag);
    return bytes == 4 ? field<uint32_t>(tag) : field<uint16_t>(tag);
  }

  const ColourSpace& colour_space() const {
    uint32_t size = 0;
    const char* icc = nullptr;
    TIFFGetField(tiff_.get(), TIFFTAG_ICCPROFILE, &size, &icc);
    return ColourSpace::find({icc, size}, NamedSpace::kSrgb);
  }

  /// The part of a tile or a strip that lies in `band`, which is within its rows.
  cv::Mat read_piece(cv::Rect piece, cv::Rect band, int plane, int type) {
    TIFF* tiff = tiff_.get();
    const bool tiled = TIFFIsTiled(tiff) != 0;
    const uint32_t index =
        tiled ? TIFFComputeTile(tiff, piece.x, piece.y, 0, plane) : TIFFComputeStrip(tiff, piece.y, plane);
    const cv::Rect wanted = (piece & band) - piece.tl();
    if (field<uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_NONE && TIFFIsByteSwapped(tiff) == 0) {
      cv::Mat part(wanted.size(), type);
      for (int y = 0; y < part.rows; ++y) {
        const size_t at = (static_cast<size_t>(wanted.y + y) * piece.width + wanted.x) * part.elemSize();
        const auto offset = static_cast<off_t>(TIFFGetStrileOffset(tiff, index) + at);
        if (pread(TIFFFileno(tiff), part.ptr(y), part.step[0], offset) != static_cast<ssize_t>(part.step[0]))
          throw damaged_image(path_, "the file ends early");
      }
      return part;
    }
    cv::Mat whole(tiled ? piece.height : std::min(piece.height, stored_size.y - piece.y), piece.width, type);
    const auto bytes = static_cast<tmsize_t>(whole.total() * whole.elemSize());
    check((tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(tiff, index, whole.data, bytes) == bytes);
    return whole(wanted);
  }

  /// Samples of OpenCV's `depth`, which are handed on as T.
  template <class T>
  Crop read_bands(Rect region, int reduction, int depth) {
    const int channels = field<uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
    const int planes = field<uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? channels : 1;
    const bool tiled = TIFFIsTiled(tiff_.get()) != 0;
    const glm::uvec2 stated = tiled
                                  ? glm::uvec2(field<uint32_t>(TIFFTAG_TILEWIDTH), field<uint32_t>(TIFFTAG_TILELENGTH))
                                  : glm::uvec2(stored_size.x, field<uint32_t>(TIFFTAG_ROWSPERSTRIP));
    if (channels > kMostChannels || (tiled && std::max(stated.x, stated.y) > kLargestTile))
      throw damaged_image(path_, fmt::format("it has over {} channels or tiles over {}", kMostChannels, kLargestTile));
    const ivec2 size(tiled ? stated : glm::min(stated, glm::uvec2(stored_size)));

    cv::Mat rows;
    cv::Rect band;
    return linear_crop(region, reduction, colour_space(), channels, [&](int y) {
      if (y >= band.br().y) {
        const int top = y / size.y * size.y;
        band = {region.x, y, region.width, std::min(top + size.y, region.y + region.height) - y};
        std::vector<cv::Mat> each(planes);
        for (int plane = 0; plane < planes; ++plane) {
          std::vector<cv::Mat> pieces;
          for (int left = band.x / size.x * size.x; left < band.br().x; left += size.x)
            pieces.push_back(
                read_piece({left, top, size.x, size.y}, band, plane, CV_MAKETYPE(depth, channels / planes)));
          cv::hconcat(pieces, each[plane]);
          if (depth == CV_16F) each[plane].convertTo(each[plane], CV_32F);
        }
        planes > 1 ? cv::merge(each, rows) : void(rows = each[0]);
      }
      return rows.ptr<T>(y - band.y);
    });
  }

  /// Palettes, inks and the other rare kinds, which libtiff turns into 8-bit RGB.
  Crop read_converted(Rect region, int reduction) {
    std::vector<uint32_t> pixels(static_cast<size_t>(stored_size.x) * stored_size.y);
    check(TIFFReadRGBAImageOriented(tiff_.get(), stored_size.x, stored_size.y, pixels.data(), orientation, 1) != 0);
    for (uint32_t& pixel : pixels) pixel = htole32(pixel);
    return linear_crop(region, reduction, colour_space(), 4, [&](int y) {
      return reinterpret_cast<const uint8_t*>(&pixels[static_cast<size_t>(y) * stored_size.x + region.x]);
    });
  }

  Crop read_stored(Rect region, const CropRequest& request) override {
    const int bits = field<uint16_t>(TIFFTAG_BITSPERSAMPLE), kind = field<uint16_t>(TIFFTAG_PHOTOMETRIC);
    if (kind == PHOTOMETRIC_RGB || kind == PHOTOMETRIC_MINISBLACK) {
      if (!info.clips && (bits == 16 || bits == 32))
        return read_bands<float>(region, request.reduction, bits == 16 ? CV_16F : CV_32F);
      if (info.clips && bits == 16) return read_bands<uint16_t>(region, request.reduction, CV_16U);
      if (info.clips && bits == 8) return read_bands<uint8_t>(region, request.reduction, CV_8U);
    }
    std::array<char, 1024> why{};
    if (TIFFRGBAImageOK(tiff_.get(), why.data()) == 0)
      throw Error("{}: is a kind of TIFF that we cannot read ({}). Save it as 16-bit RGB.", path_, why.data());
    return read_converted(region, request.reduction);
  }

  fs::path path_;
  std::string error_;
  bool lost_tag_ = false;
  Tiff tiff_{nullptr, TIFFClose};
};

std::vector<uint8_t> srgb_profile() {
  cmsHPROFILE profile = cmsCreate_sRGBProfile();
  cmsUInt32Number size = 0;
  cmsSaveProfileToMem(profile, nullptr, &size);
  std::vector<uint8_t> bytes(size);
  cmsSaveProfileToMem(profile, bytes.data(), &size);
  cmsCloseProfile(profile);
  return bytes;
}

}  // namespace

std::unique_ptr<Decoder> open_tiff(const fs::path& path) { return std::make_unique<TiffDecoder>(path); }

// Uncompressed, as archives ask. Half of a 16-bit picture is noise, so deflating it would save little, and slowly.
std::string encode_tiff(const std::function<std::vector<uint16_t>(int, int)>& band, ivec2 size,
                        const WriteOptions& options) {
  constexpr int kStripRows = 64;
  std::string room;
  room.reserve(size_t{6} * size.x * size.y + 65536);
  std::ostringstream bytes(std::move(room));
  Tiff owner(TIFFStreamOpen("picture", &bytes), TIFFClose);
  TIFF* tiff = owner.get();
  for (const auto& [tag, value] : {std::pair{TIFFTAG_IMAGEWIDTH, size.x},
                                   {TIFFTAG_IMAGELENGTH, size.y},
                                   {TIFFTAG_SAMPLESPERPIXEL, 3},
                                   {TIFFTAG_BITSPERSAMPLE, 16},
                                   {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB},
                                   {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG},
                                   {TIFFTAG_ROWSPERSTRIP, kStripRows},
                                   {TIFFTAG_COMPRESSION, COMPRESSION_NONE}}) {
    TIFFSetField(tiff, tag, value);
  }
  TIFFSetField(tiff, TIFFTAG_SOFTWARE, kSoftware);
  const std::vector<uint8_t> profile = srgb_profile();
  TIFFSetField(tiff, TIFFTAG_ICCPROFILE, static_cast<uint32_t>(profile.size()), profile.data());
  if (options.pixels_per_mm > 0) {
    TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH);
    for (const int tag : {TIFFTAG_XRESOLUTION, TIFFTAG_YRESOLUTION})
      TIFFSetField(tiff, tag, options.pixels_per_mm * 25.4);
  }
  bool written = true;
  for (int top = 0; top < size.y; top += kStripRows) {
    std::vector<uint16_t> samples = band(top, std::min(top + kStripRows, size.y));
    written &= TIFFWriteEncodedStrip(tiff, top / kStripRows, samples.data(), 2 * std::ssize(samples)) >= 0;
  }
  if (!written || TIFFFlush(tiff) == 0) throw Error("a TIFF of {}x{} could not be encoded.", size.x, size.y);
  owner.reset();
  return std::move(bytes).str();
}

}  // namespace milkink
