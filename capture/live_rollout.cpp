#include "capture/live_rollout.h"

#include "core/base/process.h"
#include "core/base/progress.h"
#include "core/image/read.h"
#include "core/image/resize.h"
#include "core/image/write.h"

namespace milkink::capture {
namespace {

constexpr ivec2 kSize(720, 288);
constexpr double kSaveEveryS = 2;
/// The vessel is found from two frames that are this far apart.
constexpr double kOutlineDeg = 8;

void paste_strip(Image& rollout, const Image& frame, const Outline& outline, double table_deg, double step_deg) {
  const double columns_per_deg = rollout.width / 360.0;
  const int first = static_cast<int>(std::floor((-table_deg - step_deg / 2) * columns_per_deg));
  const int last = static_cast<int>(std::floor((-table_deg + step_deg / 2) * columns_per_deg));
  for (int column = first; column <= last; ++column) {
    const double across = std::sin(radians((column + 0.5) / columns_per_deg + table_deg));
    for (int row = 0; row < rollout.height; ++row) {
      const double y = glm::mix(outline.top, outline.bottom, (row + 0.5) / rollout.height);
      const double x = outline.axis + outline.radius_at(y) * across;
      rollout(wrap(column, rollout.width), row) = sample(frame, vec2(x * frame.width, y * frame.height));
    }
  }
}

}  // namespace

LiveRollout::LiveRollout(fs::path file, double step_deg, bool resume)
    : file_(std::move(file)),
      step_deg_(step_deg),
      rollout_(resume && fs::exists(file_) ? resize(read_image(file_), kSize) : Image(kSize.x, kSize.y)) {}

LiveRollout::~LiveRollout() {
  try {
    save();
  } catch (const std::exception& error) {
    note(error.what());  // no frame depends on it
  }
}

void LiveRollout::add(Image thumbnail, double table_deg) {
  waiting_.emplace_back(std::move(thumbnail), table_deg);
  constexpr size_t kMostWaiting = 32;
  const bool apart = std::abs(table_deg - waiting_.front().second) >= kOutlineDeg || waiting_.size() >= kMostWaiting;
  if (!outline_ && apart) outline_ = find_outline(waiting_.front().first, waiting_.back().first);
  if (!outline_) return;
  paste_waiting();
  if (process_age_s() - saved_s_ > kSaveEveryS) save();
}

void LiveRollout::paste_waiting() {
  for (const auto& [frame, table_deg] : waiting_) {
    paste_strip(rollout_, frame, outline_.value_or(Outline{}), table_deg, step_deg_);
  }
  waiting_.clear();
}

void LiveRollout::save() {
  paste_waiting();
  write_image(file_, rollout_);
  saved_s_ = process_age_s();
}

}  // namespace milkink::capture
