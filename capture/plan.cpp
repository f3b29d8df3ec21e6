#include "capture/plan.h"

#include "capture/drivers/ramp.h"
#include "capture/numbers.h"

namespace milkink::capture {
namespace {

/// The exposures, and then the longer of the move and the download, which overlap.
double frame_time_s(const RigFile& rig, int frames) {
  constexpr double kAssumedExposureS = 0.1, kAssumedDownloadS = 1, kAssumedHandS = 5;
  const auto shutter = rig.camera.settings.find("shutterspeed");
  const double exposure_s = shutter == rig.camera.settings.end()
                                ? kAssumedExposureS
                                : setting_number(shutter->second).value_or(kAssumedExposureS);
  const double download_s = rig.camera.driver == CameraDriver::kSimulated ? 0 : kAssumedDownloadS;
  double move_s = move_time_s(rig.gantry.axes.at(Axis::kTable), 360.0 / frames);
  if (rig.gantry.driver == GantryDriver::kManual) move_s = kAssumedHandS;
  if (rig.gantry.driver == GantryDriver::kSimulated) move_s = 0;
  double seconds = std::max(move_s + rig.gantry.settle_s, download_s) - download_s;
  for (const double stops : rig.camera.brackets) seconds += exposure_s * std::exp2(stops) + download_s;
  return seconds;
}

}  // namespace

int recommend_frames(int width) {
  // A vessel that is not quite round misplaces the edges of each frame's strip, in proportion to the strip's width.
  constexpr int kWidestStrip = 48, kDozen = 12;
  return std::clamp((width + kWidestStrip * kDozen - 1) / (kWidestStrip * kDozen) * kDozen, 36, 1200);
}

std::vector<std::string> passes_wanted(const CaptureOptions& options) {
  return options.pass ? std::vector{*options.pass} : std::vector<std::string>{"milk", "ink"};
}

std::optional<int> settled_frames(const Journal& journal, const std::string& pass, const CaptureOptions& options) {
  const auto own = journal.passes.find(pass);
  if (own != journal.passes.end() && !own->second.frames.empty()) {
    const int frames = own->second.plan.frames;
    if (options.frames.value_or(frames) == frames) return frames;
    throw Error("The {} pass was begun with {} frames, not {}. Leave --frames out to go on with it, or add --restart.",
                pass, frames, *options.frames);
  }
  if (options.frames) return options.frames;
  for (const auto& [name, other] : journal.passes) {
    if (!other.frames.empty()) return other.plan.frames;
  }
  return options.width ? std::optional(recommend_frames(*options.width)) : std::nullopt;
}

std::vector<PassOutlook> plan_capture(const Journal& journal, const RigFile& rig, const CaptureOptions& options) {
  const auto check_arm = [&](Axis axis, const std::optional<double>& angle_deg) {
    if (angle_deg && rig.gantry.axes.contains(axis)) check_limits(rig.gantry, axis, *angle_deg);
  };
  check_arm(Axis::kLamp, options.lamp_deg ? options.lamp_deg : rig.facts.lamp.azimuth_deg);
  check_arm(Axis::kCamera, rig.facts.camera.pitch_deg);

  Journal kept = journal;
  for (const std::string& pass : passes_wanted(options)) {
    if (options.restart) kept.passes.erase(pass);
  }
  std::vector<PassOutlook> outlooks;
  for (const std::string& pass : passes_wanted(options)) {
    const int frames = settled_frames(kept, pass, options).value_or(kUsualFrames);
    const int done = static_cast<int>(kept.passes[pass].frames.size());
    for (const int index : {0, frames - 1}) check_limits(rig.gantry, Axis::kTable, frame_angle_deg(index, frames));
    outlooks.push_back({pass, frames, done, (frames - done) * frame_time_s(rig, frames)});
  }
  return outlooks;
}

}  // namespace milkink::capture
