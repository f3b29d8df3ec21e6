#include "capture/studio.h"

#include "capture/numbers.h"
#include "capture/waiting.h"
#include "core/base/progress.h"

namespace milkink::capture {

Studio::Studio(const fs::path& shoot, const RigFile& rig_file, const Devices& devices, const CaptureOptions& wanted)
    : rig(rig_file),
      options(wanted),
      camera(*devices.camera),
      store(shoot),
      stage(*devices.gantry, rig.gantry, store.writer()) {}

void Studio::connect_camera(const CameraSettings& settings) {
  settings_ = settings;
  camera_ready_ = false;
  with_camera([] {});
}

void Studio::with_camera(const std::function<void()>& work) {
  while (true) {
    try {
      if (!camera_ready_) {
        status_ = camera.connect(settings_);
        camera_answered_ = true;
        settings_ = status_.locked;
        check_in_step();
        camera_ready_ = true;
      }
      return work();
    } catch (const CameraFault& fault) {
      if (!camera_answered_) throw;
      camera_ready_ = false;
      recover_from(fault, ++faults_in_a_row_, rig.camera.quiet_s() / 2);
    }
  }
}

/// A picture left in a camera's memory makes every later download the one before, and no event tells of it. So we
/// mark one picture by its shutter speed, and see when it comes back.
void Studio::check_in_step() {
  if (!status_.other_stops || !status_.exposure_s) return;
  const auto marked = [&](const Inspected& seen) {
    return seen.info.exposure_s &&
           same_setting(*seen.info.exposure_s, *status_.exposure_s * std::exp2(*status_.other_stops));
  };
  const Inspected first = take_check(*status_.other_stops, true);
  if (!first.info.exposure_s) return;
  // Even a marked picture proves nothing alone: it may be the old one, from an earlier check.
  const int most_behind = marked(first) ? 1 : 3;
  for (int behind = 1; behind <= most_behind; ++behind) {
    if (!marked(take_check(0, false))) continue;
    throw CameraFault(
        "{} hands over each picture late, as an old one is stuck in its memory. Switch it off and on if this goes on.",
        status_.name);
  }
}

Shot Studio::shot(double stops, bool careful) const {
  Shot next{.pass = pass, .stops = stops, .careful = careful};
  if (!stage.connected()) return next;
  next.table_deg = stage.angle_deg(Axis::kTable);
  if (stage.has(Axis::kLamp)) next.lamp_deg = stage.angle_deg(Axis::kLamp);
  return next;
}

Inspected Studio::take_check(double stops, bool careful) {
  stop_if_interrupted();
  Shot test = shot(stops, careful);
  test.test = true;
  camera.expose(test);
  const Exposure exposure{stops, camera.collect()};
  Inspected seen = store.keep_check(exposure);
  camera.expect_quiet();
  for (const Picture& picture : exposure.pictures) camera.release(picture.handle);
  return seen;
}

Inspected Studio::check(bool careful) {
  Inspected seen;
  with_camera([&] { seen = take_check(0, careful); });
  picture_kept();
  return seen;
}

std::string Studio::ask(const std::string& question) {
  return capture::ask(question, [&] {
    try {
      if (camera_ready_) camera.expect_quiet();
    } catch (const CameraFault&) {
      camera_ready_ = false;  // the next picture reconnects
    }
  });
}

void Studio::warn(const std::string& concern) {
  if (std::find(warnings_.begin(), warnings_.end(), concern) != warnings_.end()) return;
  note("Warning: " + concern);
  warnings_.push_back(concern);
}

void Studio::recover_from(const Error& fault, int in_a_row, double first_wait_s) {
  constexpr int kMostInARow = 6;
  stop_if_interrupted();
  if (in_a_row >= kMostInARow) throw Error("{}\nThat is {} faults in a row.", fault.what(), in_a_row);
  note(fmt::format("{} Trying again.", fault.what()));
  ++recoveries_;
  if (in_a_row > 1) pause_for(first_wait_s * std::exp2(in_a_row - 1));
}

}  // namespace milkink::capture
