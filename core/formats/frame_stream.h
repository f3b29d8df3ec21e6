#pragma once

#include <functional>

#include "core/formats/shoot.h"

namespace milkink {

/// Part of a frame, with its brackets merged and the shoot's calibration applied.
struct FramePixels : Crop {
  /// 255 where the sensor was saturated. It is empty if that is nowhere.
  Grid<uint8_t> clipped;
};

/// Decodes the frame, with the shoot's one white balance.
using FrameDecoding = std::function<FramePixels(CropRequest)>;

/// Calls `work(i, decode)` on all cores for frame `indices[i]`, and then the function that each call returns one at a
/// time and in order. The indices must rise. Only a few frames are in memory at once.
void stream_frames(const Shoot& shoot, const Pass& pass, const std::vector<int>& indices,
                   const std::function<std::function<void()>(int, const FrameDecoding&)>& work);

}  // namespace milkink
