#include "preview/realtime/window/background_render.h"

#include <utility>

#include "preview/offline/output.h"

namespace milkink {

BackgroundRender::BackgroundRender(Scene scene, double seconds, fs::path file_to_write)
    : file(std::move(file_to_write)) {
  job_ = std::async(std::launch::async, [this, seconds, scene = std::move(scene)] {
    const auto keep = [&](const Rendering& so_far) {
      const std::lock_guard lock(mutex_);
      picture_ = so_far.picture;
      news_ = true;
    };
    const Rendering rendering =
        render(scene, {.seconds = seconds,
                       .stop = [&] { return stop_.load(); },
                       .on_progress = [&](double share) { progress_ = static_cast<float>(share); },
                       .on_picture = keep,
                       .picture_every_s = 1});
    keep(rendering);
    if (!file.empty()) write_render(file, stored_render(scene, rendering, 0));
  });
}

Image BackgroundRender::picture() const {
  const std::lock_guard lock(mutex_);
  return picture_;
}

bool BackgroundRender::just_ended() {
  if (!running() || job_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return false;
  job_.get();
  return true;
}

}  // namespace milkink
