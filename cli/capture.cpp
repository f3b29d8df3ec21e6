#include <fmt/format.h>

#include "capture/drivers/drivers.h"
#include "capture/runner.h"
#include "cli/command.h"
#include "core/base/process.h"
#include "core/base/progress.h"
#include "datasets/simulated_rig.h"

namespace milkink {
namespace {

using capture::CameraDriver, capture::GantryDriver;

struct CaptureCall {
  fs::path shoot, rig;
  std::string pass;
  capture::CaptureOptions options;
  bool yes = false, dry_run = false, list = false, no_checks = false, unlock = false;
};

Summary list_cameras() {
  Summary summary;
  std::vector<Summary> cameras;
  for (const capture::DetectedCamera& camera : capture::detect_cameras()) {
    summary.say("{}  {}", camera.port, camera.model);
    cameras.push_back(Summary().set("model", camera.model).set("port", camera.port));
  }
  if (cameras.empty()) summary.say("No camera is plugged in. Switch it on, and set its USB mode to PTP.");
  return summary.set("cameras", cameras);
}

Summary list_settings(const capture::CameraRig& camera) {
  if (camera.driver != CameraDriver::kGphoto2) throw UsageError("--list: only a gphoto2 camera has settings to list.");
  Summary summary;
  std::vector<Summary> settings;
  for (const auto& [name, value, choices] : capture::list_camera_settings(camera)) {
    summary.say("{} = {}{}", name, value, choices.empty() ? "" : fmt::format("  ({})", fmt::join(choices, ", ")));
    settings.push_back(Summary().set("name", name).set("value", value).set("choices", choices));
  }
  return summary.set("settings", settings);
}

Summary describe_plan(const CaptureCall& call, const capture::RigFile& rig) {
  Summary summary;
  std::vector<Summary> passes;
  double total_s = 0;
  const std::vector<double>& brackets = rig.camera.brackets;
  const Journal journal = read_journal(call.shoot);
  for (const auto& [pass, frames, done, seconds] : plan_capture(journal, rig, call.options)) {
    summary.say("{}: {} frames, {:.4g}° apart{}; {} to shoot, in about {}", pass, frames, 360.0 / frames,
                brackets.size() > 1 ? fmt::format(", at {} stops", fmt::join(brackets, ", ")) : "", frames - done,
                format_duration(seconds));
    passes.push_back(
        Summary().set("pass", pass).set("frames", long{frames}).set("done", long{done}).set("seconds", seconds));
    total_s += seconds;
  }
  summary.say("About {} in all, besides test pictures and the refill. Nothing was moved or written.",
              format_duration(total_s));
  if (journal.passes.empty() && !call.options.frames && !call.options.width && call.options.checks) {
    summary.say("The test pictures may call for more frames. --frames or --width settles the number.");
  }
  return summary.set("passes", passes).set("seconds", total_s);
}

std::unique_ptr<capture::Gantry> make_gantry(const capture::GantryRig& rig) {
  if (rig.driver == GantryDriver::kGrbl) return make_grbl_gantry(rig);
  if (rig.driver == GantryDriver::kMarlin) return make_marlin_gantry(rig);
  if (rig.driver == GantryDriver::kManual) return make_manual_gantry(rig);
  return make_simulated_gantry();
}

Summary shoot(const CaptureCall& call, capture::RigFile rig) {
  std::optional<Simulator> simulator;
  capture::Devices devices{.gantry = make_gantry(rig.gantry)};
  if (rig.camera.driver == CameraDriver::kSimulated) {
    SimulatorOptions options;
    options.pitch_deg = rig.facts.camera.pitch_deg.value_or(options.pitch_deg);
    const auto lamp_deg = call.options.lamp_deg ? call.options.lamp_deg : rig.facts.lamp.azimuth_deg;
    options.lamp_azimuth_deg = lamp_deg.value_or(options.lamp_azimuth_deg);
    devices.camera = make_simulated_camera(simulator.emplace(options));
    rig.facts = with_defaults(rig.facts, simulator->settings());
    if (rig.gantry.axes.contains(capture::Axis::kLamp)) rig.facts.lamp.azimuth_deg = lamp_deg;
  } else {
    devices.camera =
        rig.camera.driver == CameraDriver::kFolder ? make_folder_camera(rig.camera) : make_gphoto_camera(rig.camera);
  }
  catch_interrupts();
  const capture::CaptureOutcome outcome = run_capture(call.shoot, rig, devices, call.options);

  Summary summary;
  std::vector<Summary> passes;
  for (const auto& [pass, frames, shot, seconds] : outcome.passes) {
    summary.say(
        "{}: {} frames{}", pass, frames,
        shot > 0 ? fmt::format(", {} of them shot now in {}", shot, format_duration(seconds)) : ", shot before");
    passes.push_back(
        Summary().set("pass", pass).set("frames", long{frames}).set("shot", long{shot}).set("seconds", seconds));
  }
  if (outcome.recoveries > 0) summary.say("Faults that were recovered from: {}", outcome.recoveries);
  for (const std::string& warning : outcome.warnings) summary.say("Warning: {}", warning);
  Journal journal = read_journal(call.shoot);
  const bool both = !journal.passes["milk"].frames.empty() && !journal.passes["ink"].frames.empty();
  if (both) summary.say("Next: milkink mapbuild {} -o MATERIAL", call.shoot);
  if (!both) summary.say("Next: refill the vessel, and shoot --pass {}", call.pass == "milk" ? "ink" : "milk");
  return summary.set("shoot", call.shoot.string())
      .set("passes", passes)
      .set("recoveries", long{outcome.recoveries})
      .set("warnings", outcome.warnings);
}

Summary run(CaptureCall& call) {
  if (call.list) return call.rig.empty() ? list_cameras() : list_settings(capture::read_rig(call.rig).camera);
  if (call.shoot.empty() || call.rig.empty()) {
    throw UsageError("Name the shoot's folder and the rig: milkink capture SHOOT --rig rig.toml");
  }
  capture::RigFile rig = capture::read_rig(call.rig);
  rig.gantry.unlock = call.unlock;
  if (!call.pass.empty()) call.options.pass = call.pass;
  call.options.attended = !call.yes;
  call.options.checks = !call.no_checks;
  return call.dry_run ? describe_plan(call, rig) : shoot(call, rig);
}

}  // namespace

Command capture_command() {
  const auto call = std::make_shared<CaptureCall>();
  capture::CaptureOptions& options = call->options;
  return {
      "capture",
      "Photograph a vessel full of milk, then ink. Run it again to resume.",
      "milkink capture vase --rig rig.toml --height-mm 250",
      {{"SHOOT", &call->shoot, "The folder for the frames"},
       {"--rig", &call->rig, "The file that names the camera and the gantry"},
       choice("--pass", call->pass, "Shoot only this pass", {"milk", "ink"}),
       {"--frames", &options.frames, "Frames a pass (default: as recommended)", false, capture::kLeastFrames,
        kMostFrames},
       {"--width", &options.width, "Recommend the frames for maps this wide", false, 64, 65536},
       {"--height-mm", &options.height_mm, "The vessel's height in millimetres", false, 1, 10000},
       {"--lamp-deg", &options.lamp_deg, "How far the lamp is to the camera's right", false, -180, 180},
       {"-y,--yes", &call->yes, "Ask nothing"},
       {"--dry-run", &call->dry_run, "Print the plan and its duration, and touch nothing"},
       {"--list", &call->list, "List the cameras, or with --rig that camera's settings"},
       {"--no-checks", &call->no_checks, "Leave out the test pictures before and after a pass"},
       {"--restart", &options.restart, "Move the frames that exist to set_aside/, and shoot them again"},
       {"--table-deg", &options.table_at_deg, "The table's angle now, when pictures cannot tell it", false, -360, 720},
       {"--unlock", &call->unlock, "Clear the controller's alarm, once you have seen that the rig is free"}},
      [call] { return run(*call); }};
}

}  // namespace milkink
