#pragma once

#include "core/formats/calibration.h"
#include "core/formats/shoot_settings.h"
#include "core/image/read.h"

namespace milkink {

/// One file of a frame. A bracketed frame has several.
struct Exposure {
  fs::path file;
  double stops = 0;
};

struct Frame {
  std::vector<Exposure> exposures;  // none in a video
  std::optional<double> table_deg;  // from the capture journal
};

/// One turn of the vessel: a folder of frames, or a video.
struct Pass {
  std::string name;  // "milk" or "ink"; empty for the only pass of an opaque vessel
  fs::path path;
  bool video = false;
  std::vector<Frame> frames;
  ImageInfo info;  // of its first frame

  /// How to tell the user which frame is meant.
  std::string frame_name(int index) const;
};

struct Shoot {
  fs::path path;
  ShootSettings settings;
  Calibration calibration;
  std::vector<Pass> passes;  // milk then ink, or one

  bool opaque() const { return passes.size() == 1; }
  ivec2 size_px() const { return passes[0].info.size; }
};

/// Whether the path is a video, or a folder with passes or frames in it. It may still fail to open.
bool looks_like_shoot(const fs::path& path);

/// Finds the passes and their frames in order, and reads the settings. It opens no picture.
Shoot list_shoot(const fs::path& path);

/// The same, and reads every frame's header, so that a broken or odd-sized frame is an error before any long work.
Shoot open_shoot(const fs::path& path);

}  // namespace milkink
