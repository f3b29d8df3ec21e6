#pragma once

#include <atomic>
#include <future>
#include <mutex>

#include "preview/scene/scene.h"

namespace milkink {

/// The offline renderer, running beside the window. Destroying it ends the render early, and keeps its file.
class BackgroundRender {
 public:
  /// Writes the picture to `file` at the end, unless that is empty.
  BackgroundRender(Scene scene, double seconds, fs::path file);
  ~BackgroundRender() { stop_ = true; }

  /// The picture so far, as radiance. It is empty at first.
  Image picture() const;
  /// True once for each new picture.
  bool take_news() { return news_.exchange(false); }
  /// True once, when it has ended. It throws what the render threw.
  bool just_ended();
  bool running() const { return job_.valid(); }
  float progress() const { return progress_; }

  const fs::path file;

 private:
  std::atomic<bool> stop_ = false, news_ = false;
  std::atomic<float> progress_ = 0;
  mutable std::mutex mutex_;
  Image picture_;
  std::future<void> job_;  // last, so that it is waited for before the rest is gone
};

}  // namespace milkink
