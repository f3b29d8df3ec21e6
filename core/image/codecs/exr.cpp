// EXR through OpenEXR. Only the region's rows are decoded.

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfStandardAttributes.h>
#include <ImfStdIO.h>
#include <ImfThreading.h>

#include <mutex>
#include <opencv2/core.hpp>

#include "core/base/files.h"
#include "core/base/parallel.h"
#include "core/image/codecs/encoder.h"
#include "core/image/codecs/exif.h"
#include "core/image/opencv.h"

namespace milkink {
namespace {

constexpr double kMostMegapixelsCompressed = 12;
constexpr int kLargestSide = 65500, kLargestTile = 8192;
constexpr std::string_view kNotePrefix = "milkink:";

/// A buffer whose channels, with those names, hold the pixels from `corner` on.
Imf::FrameBuffer frame_buffer(const cv::Mat& pixels, const std::vector<std::string>& names, const Imath::V2i& corner) {
  Imf::FrameBuffer buffer;
  for (size_t c = 0; c < names.size(); ++c) {
    buffer.insert(names[c], Imf::Slice::Make(pixels.depth() == CV_16F ? Imf::HALF : Imf::FLOAT,
                                             pixels.data + c * pixels.elemSize1(), corner, pixels.cols, pixels.rows,
                                             pixels.elemSize(), pixels.step[0]));
  }
  return buffer;
}

class ExrDecoder : public Decoder {
 public:
  explicit ExrDecoder(const fs::path& path) : path_(path), file_(path.c_str(), 0) {
    const Imf::Header& header = file_.header();
    stored_size = {header.dataWindow().size().x + 1, header.dataWindow().size().y + 1};
    info.clips = false;
    if (Imf::hasExpTime(header)) info.exposure_s = if_positive(Imf::expTime(header));
    if (Imf::hasAperture(header)) info.f_number = if_positive(Imf::aperture(header));
    if (Imf::hasIsoSpeed(header)) info.iso = if_positive(Imf::isoSpeed(header));
    for (auto attribute = header.begin(); attribute != header.end(); ++attribute) {
      const auto* text = header.findTypedAttribute<Imf::StringAttribute>(attribute.name());
      const std::string name = attribute.name();
      if (text != nullptr && name == "Software") software = text->value();
      if (text != nullptr && name.starts_with(kNotePrefix)) info.notes[name.substr(kNotePrefix.size())] = text->value();
    }
  }

 private:
  /// Red, green and blue, of the first layer that has them; or the only channel but alpha.
  std::vector<std::string> colour_channels() const {
    const Imf::ChannelList& channels = file_.header().channels();
    if (channels.findChannel("R") != nullptr) return {"R", "G", "B"};
    std::vector<std::string> others;
    for (auto channel = channels.begin(); channel != channels.end(); ++channel) {
      const std::string name = channel.name(), layer = name.substr(0, name.size() - 1);
      if (name.ends_with(".R")) return {name, layer + "G", layer + "B"};
      if (name != "A") others.push_back(name);
    }
    if (others.size() != 1) throw Error("{}: has no red, green and blue channels. Save it as RGB.", path_);
    return others;
  }

  Crop read_stored(Rect region, const CropRequest& request) override try {
    const std::vector<std::string> names = colour_channels();
    const Imath::V2i origin = file_.header().dataWindow().min;
    cv::Mat band(32, stored_size.x, CV_32FC(static_cast<int>(names.size())));
    const ColourSpace& space = ColourSpace::find({}, NamedSpace::kLinear);
    return linear_crop(region, request.reduction, space, band.channels(), [&](int y) {
      const int row = (y - region.y) % band.rows, end = std::min(y + band.rows, region.y + region.height);
      if (row == 0) {
        file_.setFrameBuffer(frame_buffer(band, names, origin + Imath::V2i(0, y)));
        file_.readPixels(origin.y + y, origin.y + end - 1);
      }
      return band.ptr<float>(row, region.x);
    });
  } catch (const Iex::BaseExc& error) {
    throw damaged_image(path_, fmt::format("it ends early or is corrupt ({})", error.what()));
  }

  fs::path path_;
  Imf::InputFile file_;
};

Imf::Header header_for(ivec2 size, const WriteOptions& options) {
  // Only once, since the pool cannot be changed while another file is being written.
  static std::once_flag pool;
  std::call_once(pool, [] { Imf::setGlobalThreadCount(thread_count() > 1 ? thread_count() : 0); });
  Imf::Header header(size.x, size.y);
  header.zipCompressionLevel() = 1;
  for (const char* name : {"R", "G", "B"}) header.channels().insert(name, options.deep ? Imf::FLOAT : Imf::HALF);
  header.insert("Software", Imf::StringAttribute(kSoftware));
  for (const auto& [name, text] : options.notes)
    header.insert(fmt::format("{}{}", kNotePrefix, name), Imf::StringAttribute(text));
  return header;
}

void write_rows(Imf::OutputFile& file, const cv::Mat& pixels) {
  file.setFrameBuffer(frame_buffer(pixels, {"R", "G", "B"}, {0, file.currentScanLine()}));
  file.writePixels(pixels.rows);
}

}  // namespace

std::unique_ptr<Decoder> open_exr(const fs::path& path) try {
  // The library sizes its tables by the header before we can look at it.
  [[maybe_unused]] static const bool limited = [] {
    Imf::Header::setMaxImageSize(kLargestSide, kLargestSide);
    Imf::Header::setMaxTileSize(kLargestTile, kLargestTile);
    return true;
  }();
  return std::make_unique<ExrDecoder>(path);
} catch (const Iex::BaseExc& error) {
  throw damaged_image(path, error.what());
}

std::string encode_exr(const Image& image, const WriteOptions& options) {
  cv::Mat pixels = as_mat(image);
  if (!options.deep) as_mat(image).convertTo(pixels = cv::Mat(), CV_16F);
  Imf::StdOSStream bytes;
  {
    Imf::OutputFile file(bytes, header_for(image.size(), options));
    write_rows(file, pixels);
  }
  return bytes.str();
}

Image write_exr_rows(const fs::path& path, const ImageRows& rows, int longest) try {
  fs::create_directories(path.parent_path());
  Imf::Header header = header_for(rows.size, {});
  // At a camera's resolution most bits are its noise: compression saves a third, and doubles the time of a build.
  const bool large = 1e-6 * rows.size.x * rows.size.y > kMostMegapixelsCompressed;
  if (large) header.compression() = Imf::NO_COMPRESSION;
  auto file = std::make_unique<Imf::OutputFile>(path.c_str(), header);
  cv::Mat band(kBandRows, rows.size.x, CV_16FC3);
  int top = 0;
  const auto read = [&](int y, vec3* row) {
    rows.read(y, row);
    cv::Mat(1, rows.size.x, CV_32FC3, row).convertTo(band.row(y - top), CV_16F);
  };
  Image reduced = reduced_copy({rows.size, read}, longest, [&](int first, int end) {
    write_rows(*file, band.rowRange(0, end - first));
    top = end;
    if (large) start_flushing(path);
  });
  file.reset();
  flush_to_disk(path);
  return reduced;
} catch (const Iex::BaseExc& error) {
  throw Error("{}: cannot be written ({}). Check the free space.", path, error.what());
}

}  // namespace milkink
