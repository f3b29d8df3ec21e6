#pragma once

#include <functional>
#include <memory>

#include "core/image/read.h"

namespace milkink {

bool is_video_file(const fs::path& path);

/// A video file, read from start to end.
class Video {
 public:
  explicit Video(const fs::path& path);
  ~Video();

  ImageInfo info() const;
  /// Reads through the file without decoding it, which leaves nothing for `next()`.
  int count_frames();

  /// Decodes the next frame, and returns a function that crops it, from any thread and at any later time.
  std::function<Crop(const CropRequest&)> next();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace milkink
