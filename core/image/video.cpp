// Video through FFmpeg's libraries. OpenCV's reader ignores a file's colour matrix, which tints HD video.

#include "core/image/video.h"

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/display.h>
#include <libswscale/swscale.h>
}

#include <array>
#include <set>

#include "core/base/files.h"
#include "core/base/parallel.h"
#include "core/image/codecs/decoder.h"

namespace milkink {
namespace {

class FrameDecoder : public Decoder {
 public:
  FrameDecoder(std::shared_ptr<AVFrame> frame, ivec2 size, int turn, NamedSpace space)
      : frame_(std::move(frame)), space_(space) {
    stored_size = size;
    orientation = turn;
  }

 private:
  Crop read_stored(Rect region, const CropRequest& request) override {
    // Convert only the region, from a corner that the colour planes share and with a margin to interpolate them.
    const ivec2 corner(region.x, region.y), low = glm::max(corner - 4, 0) / 32 * 32;
    const ivec2 high = glm::min((corner + ivec2(region.width, region.height) + 35) / 32 * 32, stored_size);
    const std::shared_ptr<AVFrame> part(av_frame_clone(frame_.get()), [](AVFrame* frame) { av_frame_free(&frame); });
    part->crop_left = low.x;
    part->crop_top = low.y;
    part->crop_right = stored_size.x - high.x;
    part->crop_bottom = stored_size.y - high.y;
    av_frame_apply_cropping(part.get(), AV_FRAME_CROP_UNALIGNED);

    const std::unique_ptr<SwsContext, void (*)(SwsContext*)> scaler(
        sws_getContext(part->width, part->height, static_cast<AVPixelFormat>(part->format), part->width, part->height,
                       AV_PIX_FMT_RGB48, SWS_BILINEAR | SWS_FULL_CHR_H_INT | SWS_ACCURATE_RND, nullptr, nullptr,
                       nullptr),
        sws_freeContext);
    if (!scaler) throw Error("this video's pixel format is not supported. Save it again as H.264.");
    const int* matrix = sws_getCoefficients(part->colorspace);
    sws_setColorspaceDetails(scaler.get(), matrix, part->color_range == AVCOL_RANGE_JPEG ? 1 : 0, matrix, 1, 0, 1 << 16,
                             1 << 16);
    const size_t stride = static_cast<size_t>(part->width + 31) / 32 * 96;
    std::vector<uint16_t> samples(stride * (part->height + 1));
    const std::array<uint8_t*, 4> planes = {reinterpret_cast<uint8_t*>(samples.data())};
    const std::array<int, 4> strides = {static_cast<int>(2 * stride)};
    sws_scale(scaler.get(), part->data, part->linesize, 0, part->height, planes.data(), strides.data());

    return linear_crop(region, request.reduction, ColourSpace::find({}, space_), 3,
                       [&](int y) { return &samples[(y - low.y) * stride + size_t{3} * (region.x - low.x)]; });
  }

  std::shared_ptr<AVFrame> frame_;
  NamedSpace space_;
};

int orientation_of(const AVStream* stream) {
  const uint8_t* matrix = av_stream_get_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX, nullptr);
  const double anticlockwise =
      matrix != nullptr ? av_display_rotation_get(reinterpret_cast<const int32_t*>(matrix)) : 0;
  return std::array{1, 8, 3, 6}[wrap(static_cast<int>(std::lround(anticlockwise / 90)), 4)];
}

}  // namespace

bool is_video_file(const fs::path& path) {
  static const std::set<std::string> known = {".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mts", ".webm"};
  return known.contains(extension_of(path));
}

struct Video::State {
  fs::path path;
  AVFormatContext* file = nullptr;
  AVCodecContext* codec = nullptr;
  AVPacket* packet = av_packet_alloc();
  AVStream* stream = nullptr;
  NamedSpace space = NamedSpace::kSrgb;

  ~State() {
    av_packet_free(&packet);
    avcodec_free_context(&codec);
    avformat_close_input(&file);
  }

  int check(int status) const {
    if (status >= 0) return status;
    std::array<char, 200> text{};
    av_strerror(status, text.data(), text.size());
    throw Error("{}: cannot be read as a video ({}). It may end early: copy it again.", path, text.data());
  }

  ivec2 size() const { return {stream->codecpar->width, stream->codecpar->height}; }

  bool read_packet() {
    do {
      av_packet_unref(packet);
      if (av_read_frame(file, packet) < 0) return false;
    } while (packet->stream_index != stream->index);
    return true;
  }
};

Video::Video(const fs::path& path) : state_(std::make_unique<State>()) {
  State& s = *state_;
  s.path = path;
  av_log_set_level(AV_LOG_QUIET);
  // A playlist in disguise must not make us open other files or the network.
  AVDictionary* options = nullptr;
  av_dict_set(&options, "format_whitelist", "mov,matroska,avi,mpegts", 0);
  const int opened = avformat_open_input(&s.file, ("file:" + path.string()).c_str(), nullptr, &options);
  av_dict_free(&options);
  s.check(opened);
  s.check(avformat_find_stream_info(s.file, nullptr));
  const AVCodec* decoder = nullptr;
  s.stream = s.file->streams[s.check(av_find_best_stream(s.file, AVMEDIA_TYPE_VIDEO, -1, -1, &decoder, 0))];
  check_image_size(path, s.size());
  s.space = space_from_tags(path, s.stream->codecpar->color_primaries, s.stream->codecpar->color_trc);
  s.codec = avcodec_alloc_context3(decoder);
  s.check(avcodec_parameters_to_context(s.codec, s.stream->codecpar));
  s.codec->thread_count = thread_count();
  s.check(avcodec_open2(s.codec, decoder, nullptr));
}

Video::~Video() = default;

ImageInfo Video::info() const {
  return FrameDecoder(nullptr, state_->size(), orientation_of(state_->stream), state_->space).upright_info();
}

int Video::count_frames() {
  int count = 0;
  while (state_->read_packet()) count += (state_->packet->flags & AV_PKT_FLAG_DISCARD) == 0 ? 1 : 0;
  return count;
}

std::function<Crop(const CropRequest&)> Video::next() {
  State& s = *state_;
  const std::shared_ptr<AVFrame> frame(av_frame_alloc(), [](AVFrame* owned) { av_frame_free(&owned); });
  int status = 0;
  while ((status = avcodec_receive_frame(s.codec, frame.get())) == AVERROR(EAGAIN)) {
    s.check(avcodec_send_packet(s.codec, s.read_packet() ? s.packet : nullptr));
  }
  s.check(status);
  if (ivec2(frame->width, frame->height) != s.size()) {
    throw Error("{}: the picture changes size part-way. Cut out one turn at one size.", s.path);
  }
  return [frame, size = s.size(), turn = orientation_of(s.stream), space = s.space](const CropRequest& request) {
    return FrameDecoder(frame, size, turn, space).read_upright(request);
  };
}

}  // namespace milkink
