#include "capture/runner.h"

#include <fmt/format.h>

#include <utility>

#include "capture/find_angle.h"
#include "capture/frame_loop.h"
#include "capture/guide.h"
#include "core/base/files.h"
#include "core/base/process.h"
#include "core/base/progress.h"

namespace milkink::capture {
namespace {

/// Or our own copies would arrive as new pictures.
void check_outside(const fs::path& shoot, const fs::path& watched) {
  const fs::path way = fs::relative(fs::absolute(shoot), fs::absolute(watched));
  if (way.empty() || *way.begin() == "..") return;
  throw Error("{}: lies inside the watched folder {}. Shoot into a folder elsewhere.", shoot, watched);
}

class Runner {
 public:
  Runner(const fs::path& shoot, const RigFile& rig, const Devices& devices, const CaptureOptions& options)
      : studio_(shoot, rig, devices, options), table_at_deg_(options.table_at_deg) {
    // Once a shoot has its shoot.toml, that speaks for it: the rig may have been set up for another since.
    const bool has_own = !find_entry(shoot, "shoot.toml").empty();
    facts_ = has_own ? with_defaults(read_shoot_settings(shoot), rig.facts) : rig.facts;
    if (options.height_mm) facts_.vessel.height_mm = options.height_mm;
    if (options.lamp_deg && options.lamp_deg != facts_.lamp.azimuth_deg && studio_.stage.has(Axis::kLamp) &&
        !store().journal().passes.empty() && !(options.restart && !options.pass)) {
      throw UsageError(
          "--lamp-deg: the lamp must stay where it was for the frames that exist. Leave it out, or add --restart.");
    }
    if (options.lamp_deg) facts_.lamp.azimuth_deg = options.lamp_deg;
  }

  CaptureOutcome run() {
    CaptureOutcome outcome;
    const std::vector<std::string> passes = passes_wanted(studio_.options);
    for (const std::string& pass : passes) {
      if (studio_.options.restart) store().discard_pass(pass);
    }
    for (const std::string& pass : passes) {
      try {
        outcome.passes.push_back(run_pass(pass));
      } catch (const Error& error) {
        const JournalPass& reached = store().pass(pass);
        if (reached.frames.empty()) throw;
        throw Error("{}\n{} of the {} pass's {} frames are safe. Run the command again{} to go on.", error.what(),
                    reached.frames.size(), pass, reached.plan.frames,
                    studio_.options.restart ? ", without --restart," : "");
      }
    }
    if (studio_.options.height_mm || studio_.options.lamp_deg) write_facts();
    outcome.recoveries = studio_.recoveries();
    outcome.warnings = studio_.warnings();
    return outcome;
  }

 private:
  FrameStore& store() { return studio_.store; }
  const JournalPass& pass() { return store().pass(studio_.pass); }

  void write_facts() {
    std::set<int> counts;
    for (const auto& [name, begun] : store().journal().passes) counts.insert(begun.plan.frames);
    facts_.turntable.step_deg = counts.size() == 1 ? std::optional(360.0 / *counts.begin()) : std::nullopt;
    write_shoot_settings(store().shoot(), facts_);
  }

  /// Frames that have gone or changed since they were saved are shot again, if the vessel still holds their filling.
  void review_frames() {
    const std::vector<int> damaged = store().damaged_frames(studio_.pass);
    const bool refilled = studio_.pass == "milk" && !studio_.options.pass && !store().pass("ink").frames.empty();
    if (refilled && pass().complete() && !damaged.empty()) {
      return studio_.warn(fmt::format(
          "{} milk frames are missing or have changed, from frame {}. Restore them, or shoot --pass milk --restart.",
          damaged.size(), damaged.front()));
    }
    if (refilled && !pass().complete()) {
      throw Error("The ink pass was begun before the milk pass was finished. Say which filling it is with --pass.");
    }
    if (!damaged.empty())
      note(fmt::format("{} frames are missing or have changed, and are shot again.", damaged.size()));
    for (const int index : damaged) store().writer().forget_frame(studio_.pass, index);
    store().tidy(studio_.pass);
  }

  /// Makes the table's angle true for the frames that the pass has, and puts the arms in their places.
  void take_position() {
    if (!studio_.stage.connected()) studio_.stage.connect(studio_.options.attended);
    controller_answered_ = true;
    if (pass().frames.empty()) return studio_.stage.zero_table();
    pose_arms(studio_, facts_);
    if (const auto told_deg = std::exchange(table_at_deg_, std::nullopt)) return studio_.stage.call_table(*told_deg);
    regain_table(studio_);
  }

  /// Runs `work` with the position true, and again whenever the position was lost and has been found.
  template <class Work>
  std::invoke_result_t<Work> with_position(const Work& work) {
    size_t frames = pass().frames.size();
    for (int in_a_row = 1;; ++in_a_row) {
      try {
        if (!positioned_) take_position();
        positioned_ = true;
        return work();
      } catch (const PositionLost& fault) {
        if (!controller_answered_) throw;
        positioned_ = false;
        if (std::exchange(frames, pass().frames.size()) != pass().frames.size()) in_a_row = 1;
        studio_.recover_from(fault, in_a_row, studio_.rig.gantry.timeout_s / 20);
      }
    }
  }

  void begin_pass() {
    with_position([] {});  // homing is rough, so it comes before the vessel does
    if (studio_.options.attended) {
      studio_.ask(milk_just_shot_
                      ? "Empty and rinse the vessel, fill it with ink and stand it back in its place. Leave "
                        "the camera and the lamp alone. Then press Enter."
                      : fmt::format("Stand the vessel, full of {}, in the middle of the table. Then press Enter.",
                                    studio_.pass));
    }
    const auto [frames, still_milk] = with_position([&] { return guide_pass(studio_, facts_); });
    if (still_milk && milk_just_shot_ && !studio_.options.attended) {
      throw Error("The milk pass is finished. Fill the vessel with ink, then run the command again{}.",
                  studio_.options.restart ? " without --restart" : "");
    }
    check_limits(studio_.rig.gantry, Axis::kTable, frame_angle_deg(frames - 1, frames));
    store().writer().begin_pass(studio_.pass, {frames, studio_.rig.camera.brackets, studio_.camera_status().locked});
    write_facts();
  }

  void resume_pass() {
    note(fmt::format("Going on with the {} pass: {} of {} frames are done.", studio_.pass, pass().frames.size(),
                     pass().plan.frames));
    const Inspected model = inspect_frame(pass().frames.begin()->second);
    check_disk_space(studio_, model, pass().plan.frames - static_cast<int>(pass().frames.size()));
    store().set_model(model);
    studio_.connect_camera(pass().plan.settings);
    with_position([&] { warn_of_devices(studio_); });
  }

  /// Leaves each axis where the next pass or shoot expects it. The frames are safe by now, whatever happens.
  void finish_pass(bool last) {
    Stage& stage = studio_.stage;
    try {
      if (studio_.options.checks) check_closure(studio_);
      for (const auto& [axis, limits] : studio_.rig.gantry.axes) {
        const bool endless = axis == Axis::kTable && limits.endless();
        if (endless && !stage.status().absolute) stage.go(axis, 360);
        if (!endless && (axis == Axis::kTable || last)) stage.go(axis, limits.home_deg);
      }
    } catch (const PositionLost& fault) {
      studio_.warn(fmt::format("After the {} pass: {}", studio_.pass, fault.what()));
    }
  }

  PassOutcome run_pass(const std::string& name) {
    studio_.pass = name;
    positioned_ = false;
    if (store().journal().passes.contains(name)) review_frames();
    if (pass().complete()) return {name, pass().plan.frames};
    const size_t before = pass().frames.size();
    before == 0 ? begin_pass() : resume_pass();

    const double started_s = process_age_s();
    with_position([&] {
      pose_arms(studio_, facts_);
      shoot_missing_frames(studio_);
    });
    PassOutcome outcome{name, pass().plan.frames, static_cast<int>(pass().frames.size() - before),
                        process_age_s() - started_s};
    finish_pass(name == passes_wanted(studio_.options).back());
    milk_just_shot_ = name == "milk";
    return outcome;
  }

  Studio studio_;
  ShootSettings facts_;
  std::optional<double> table_at_deg_;
  bool positioned_ = false, controller_answered_ = false, milk_just_shot_ = false;
};

}  // namespace

CaptureOutcome run_capture(const fs::path& shoot, const RigFile& rig, const Devices& devices,
                           const CaptureOptions& options) {
  plan_capture(read_journal(shoot), rig, options);
  if (rig.camera.driver == CameraDriver::kFolder) check_outside(shoot, rig.camera.folder);
  return Runner(shoot, rig, devices, options).run();
}

}  // namespace milkink::capture
