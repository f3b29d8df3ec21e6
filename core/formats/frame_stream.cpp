#include "core/formats/frame_stream.h"

#include <map>
#include <mutex>

#include "core/base/parallel.h"
#include "core/base/simd.h"
#include "core/image/colour.h"
#include "core/image/video.h"

namespace milkink {
namespace {

constexpr float kClipLevel = 0.985F;

VECTOR_CLONES bool any_clipped(const vec3* pixels, int count) {
  const auto* values = reinterpret_cast<const float*>(pixels);
  int clipped = 0;
  for (int i = 0; i < 3 * count; ++i) clipped += values[i] < kClipLevel ? 0 : 1;
  return clipped > 0;
}

FramePixels find_clipped(Crop crop, bool clips) {
  FramePixels frame{std::move(crop)};
  for (int y = 0; clips && y < frame.pixels.height; ++y) {
    if (!any_clipped(&frame.pixels(0, y), frame.pixels.width)) continue;
    if (frame.clipped.empty()) frame.clipped = {frame.pixels.width, frame.pixels.height};
    for (int x = 0; x < frame.pixels.width; ++x)
      frame.clipped(x, y) = max_channel(frame.pixels(x, y)) < kClipLevel ? 0 : 255;
  }
  return frame;
}

/// Each exposure counts by the light that it gathered, and fades out as it nears saturation.
FramePixels merge_bracket(std::vector<Exposure> exposures, CropRequest request, bool clips) {
  std::sort(exposures.begin(), exposures.end(), [](const Exposure& a, const Exposure& b) { return a.stops < b.stops; });
  FramePixels merged = find_clipped(read_crop(exposures[0].file, request), clips);
  if (exposures.size() == 1 && exposures[0].stops == 0) return merged;
  request.landmarks = nullptr;  // they are the first file's
  std::vector<vec3>& sums = merged.pixels.pixels;
  std::vector<float> times(sums.size(), static_cast<float>(std::exp2(exposures[0].stops)));
  for (size_t k = 1; k < exposures.size(); ++k) {
    const Image longer = read_crop(exposures[k].file, request).pixels;
    const auto time = static_cast<float>(std::exp2(exposures[k].stops));
    for (size_t i = 0; i < sums.size(); ++i) {
      const float trust = clips ? 1 - glm::smoothstep(0.7F, 0.95F, max_channel(longer.pixels[i])) : 1;
      sums[i] += trust * longer.pixels[i];
      times[i] += trust * time;
    }
  }
  for (size_t i = 0; i < sums.size(); ++i) sums[i] /= times[i];
  return merged;
}

/// Lets threads take a video's frames slightly out of order, though it decodes only in order.
class VideoQueue {
 public:
  VideoQueue(const fs::path& path, const std::vector<int>& indices) : video_(path), indices_(indices) {}

  std::function<Crop(const CropRequest&)> take(int i) {
    const std::lock_guard lock(mutex_);
    while (queued_ <= i) {
      auto frame = video_.next();
      if (decoded_++ == indices_[queued_]) waiting_[queued_++] = std::move(frame);
    }
    return std::move(waiting_.extract(i).mapped());
  }

 private:
  std::mutex mutex_;
  Video video_;
  const std::vector<int>& indices_;
  int decoded_ = 0, queued_ = 0;
  std::map<int, std::function<Crop(const CropRequest&)>> waiting_;
};

}  // namespace

void stream_frames(const Shoot& shoot, const Pass& pass, const std::vector<int>& indices,
                   const std::function<std::function<void()>(int, const FrameDecoding&)>& work) {
  std::optional<VideoQueue> video;
  if (pass.video) video.emplace(pass.path, indices);
  parallel_in_order(static_cast<int>(indices.size()), [&](int i) {
    const auto video_frame = video ? video->take(i) : nullptr;
    return work(i, [&](CropRequest request) {
      request.white_balance = shoot.passes[0].info.white_balance;
      FramePixels frame = video ? find_clipped(video_frame(request), true)
                                : merge_bracket(pass.frames[indices[i]].exposures, request, pass.info.clips);
      apply_calibration(shoot.calibration, frame.pixels, frame.region);
      return frame;
    });
  });
}

}  // namespace milkink
