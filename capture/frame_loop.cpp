// Three things overlap: the table moves on, the camera downloads, and the frame before is checked and saved.
//
// A frame is held back in memory until the table has made its next move, no stray picture has come, and the next
// exposure has gone normally. Any fault before that casts doubt on the frame's picture or on its angle, so it is shot
// again. The journal therefore never has to take a frame back.

#include "capture/frame_loop.h"

#include <future>
#include <utility>

#include "capture/live_rollout.h"
#include "capture/waiting.h"
#include "core/base/progress.h"

namespace milkink::capture {
namespace {

class FrameLoop {
 public:
  FrameLoop(Studio& studio, const JournalPass& pass)
      : studio_(studio),
        pass_(pass),
        progress_(studio.pass, pass.plan.frames, "frames", static_cast<double>(pass.frames.size())),
        rollout_(studio.store.shoot() / fmt::format("progress_{}.jpg", studio.pass), 360.0 / pass.plan.frames,
                 !pass.frames.empty()) {}

  void run() {
    bool after_fault = false;
    studio_.with_camera([&] { shoot(std::exchange(after_fault, true)); });
  }

 private:
  double angle_deg(int index) const { return frame_angle_deg(index, pass_.plan.frames); }

  void save(const TakenFrame& frame) {
    Image thumbnail = studio_.store.add_frame(studio_.pass, frame);
    progress_.advance();
    rollout_.add(std::move(thumbnail), frame.table_deg);
  }

  void release(const TakenFrame& frame) {
    studio_.picture_kept();
    for (const Exposure& exposure : frame.exposures) {
      for (const Picture& picture : exposure.pictures) studio_.camera.release(picture.handle);
    }
  }

  void finish(std::future<void>& work) {
    while (work.wait_for(std::chrono::milliseconds(200)) != std::future_status::ready) studio_.camera.expect_quiet();
    work.get();
  }

  /// An alarm or a hold must end the shoot, even if the camera failed at the same time.
  static void heed_stop(std::future<void>& move) {
    try {
      move.get();
    } catch (const PositionLost&) {
      // The stage remembers that until the camera is back.
    }
  }

  /// Takes a frame where the table stands, and leaves the table at `next_deg`. On the way it saves `held`.
  TakenFrame take(int index, std::optional<double> next_deg, bool careful, const std::optional<TakenFrame>& held) {
    TakenFrame frame{index, studio_.stage.angle_deg(Axis::kTable)};
    std::future<void> moving, saving;  // each waits for its work if a fault unwinds it
    try {
      for (const double stops : pass_.plan.stops) {
        stop_if_interrupted();
        studio_.camera.expose(studio_.shot(stops, careful));
        if (next_deg && stops == pass_.plan.stops.back()) {
          moving = std::async(std::launch::async, [&] { studio_.stage.go(Axis::kTable, *next_deg); });
        }
        if (held && !saving.valid()) saving = std::async(std::launch::async, [&] { save(*held); });
        frame.exposures.push_back({stops, studio_.camera.collect()});
      }
      if (saving.valid()) {
        finish(saving);
        release(*held);
      }
      if (moving.valid()) finish(moving);
    } catch (const CameraFault&) {
      if (moving.valid()) heed_stop(moving);
      throw;
    }
    studio_.camera.expect_quiet();
    return frame;
  }

  void shoot(bool after_fault) {
    if (!studio_.stage.connected()) throw PositionLost("The controller failed during a move.");
    std::vector<int> missing;
    for (int index = 0; index < pass_.plan.frames; ++index) {
      if (!pass_.frames.contains(index)) missing.push_back(index);
    }
    if (missing.empty()) return;
    studio_.stage.go(Axis::kTable, angle_deg(missing.front()));
    std::optional<TakenFrame> held;
    for (size_t i = 0; i < missing.size(); ++i) {
      // A careful frame needs no next one to vouch for it. One after each fault means that the shoot always advances.
      const bool last = i + 1 == missing.size(), careful = last || (i == 0 && after_fault);
      held = take(missing[i], last ? std::nullopt : std::optional(angle_deg(missing[i + 1])), careful, held);
      if (!careful) continue;
      save(*held);
      release(*std::exchange(held, std::nullopt));
    }
  }

  Studio& studio_;
  const JournalPass& pass_;
  Progress progress_;
  LiveRollout rollout_;
};

}  // namespace

void shoot_missing_frames(Studio& studio) { FrameLoop(studio, studio.store.pass(studio.pass)).run(); }

}  // namespace milkink::capture
