// WebP through libwebp.

#include <webp/decode.h>
#include <webp/demux.h>

#include "core/base/files.h"
#include "core/image/codecs/exif.h"

namespace milkink {
namespace {

constexpr int kLargestFileMb = 1024;

class WebpDecoder : public Decoder {
 public:
  explicit WebpDecoder(fs::path path) : path_(std::move(path)), bytes_(read_file(path_, kLargestFileMb)) {
    const WebPData data{reinterpret_cast<const uint8_t*>(bytes_.data()), bytes_.size()};
    chunks_.reset(WebPDemux(&data));
    if (!chunks_ || WebPGetInfo(data.bytes, data.size, &stored_size.x, &stored_size.y) == 0) throw damaged();
    take_exif_block(chunk("EXIF"), *this);
  }

 private:
  Error damaged() const { return damaged_image(path_, "it ends early or is corrupt"); }

  std::string_view chunk(const char* name) const {
    WebPChunkIterator found;
    if (WebPDemuxGetChunk(chunks_.get(), name, 1, &found) == 0) return {};
    const std::string_view bytes(reinterpret_cast<const char*>(found.chunk.bytes), found.chunk.size);
    WebPDemuxReleaseChunkIterator(&found);
    return bytes;
  }

  Crop read_stored(Rect region, const CropRequest& request) override {
    const std::unique_ptr<uint8_t, void (*)(void*)> samples(
        WebPDecodeRGB(reinterpret_cast<const uint8_t*>(bytes_.data()), bytes_.size(), nullptr, nullptr), WebPFree);
    if (!samples) throw damaged();
    return linear_crop(region, request.reduction, ColourSpace::find(chunk("ICCP"), NamedSpace::kSrgb), 3,
                       [&](int y) { return samples.get() + 3 * (static_cast<size_t>(y) * stored_size.x + region.x); });
  }

  fs::path path_;
  std::string bytes_;
  std::unique_ptr<WebPDemuxer, void (*)(WebPDemuxer*)> chunks_{nullptr, WebPDemuxDelete};
};

}  // namespace

std::unique_ptr<Decoder> open_webp(const fs::path& path) { return std::make_unique<WebpDecoder>(path); }

}  // namespace milkink
