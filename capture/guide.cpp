#include "capture/guide.h"

#include <fmt/format.h>

#include <utility>

#include "capture/measures.h"
#include "capture/numbers.h"
#include "core/base/progress.h"
#include "core/base/text.h"

namespace milkink::capture {
namespace {

/// A highlight should keep this many radii from the centre line, which is about 10° round the vessel.
constexpr double kClearance = 0.17;

/// Test pictures with the table at a few angles. The first is at 0.
struct Survey {
  Inspected first;
  std::vector<Image> thumbnails;
  Outline outline;
  double clearance = 0;
};

Survey take_survey(Studio& studio) {
  // A small turn shows the direction, and a larger one what belongs to the vessel and what to the light.
  std::vector<double> angles_deg = {0, 1.5, 12};
  if (studio.rig.gantry.driver == GantryDriver::kManual) angles_deg = {0};
  Survey survey;
  for (const double angle_deg : angles_deg) {
    studio.stage.go(Axis::kTable, angle_deg);
    const Inspected seen = studio.check();
    if (angle_deg == 0) survey.first = seen;
    survey.thumbnails.push_back(seen.thumbnail);
  }
  survey.outline = find_outline(survey.thumbnails.front(), survey.thumbnails.back());
  survey.clearance = highlight_clearance(survey.thumbnails, survey.outline);
  return survey;
}

/// Swings the lamp out from the camera until the highlights clear the centre line. The nearer it stays, the more
/// evenly it lights the vessel.
Survey find_lamp_angle(Studio& studio, ShootSettings& facts) {
  const AxisRig& arm = studio.rig.gantry.axes.at(Axis::kLamp);
  const double side = arm.max_deg >= -arm.min_deg ? 1 : -1;
  std::optional<Survey> best;
  std::optional<double> tried_deg;
  for (const double out_deg : {30, 40, 50, 60, 70}) {
    const double angle_deg = std::clamp(side * out_deg, arm.min_deg, arm.max_deg);
    if (std::exchange(tried_deg, angle_deg) == angle_deg) continue;
    studio.stage.go(Axis::kLamp, angle_deg);
    Survey survey = take_survey(studio);
    if (!best || survey.clearance > best->clearance) {
      best = std::move(survey);
      facts.lamp.azimuth_deg = angle_deg;
    }
    if (best->clearance >= kClearance) break;
  }
  pose_arms(studio, facts);
  note(fmt::format("The lamp is set to {:g}°.", *facts.lamp.azimuth_deg));
  return *best;
}

bool still_milk(const Studio& studio, const Survey& survey) {
  const JournalPass& milk = studio.store.pass("milk");
  if (studio.pass != "ink" || milk.frames.empty() || !fs::exists(milk.frames.begin()->second.files[0].path))
    return false;
  return darkening(inspect_frame(milk.frames.begin()->second).thumbnail, survey.first.thumbnail, survey.outline) < 0.05;
}

std::vector<std::string> picture_concerns(const Studio& studio, const Survey& survey) {
  std::vector<std::string> concerns;
  const Image picture = read_image(survey.first.path);
  const Outline& outline = survey.outline;
  if (const double clipped = clipped_share(picture, outline); survey.first.info.clips && clipped > 0.02) {
    concerns.push_back(fmt::format("{:.0f}% of the vessel is clipped. Shorten the exposure.", 100 * clipped));
  } else if (const double level = bright_level(picture, outline); studio.pass == "milk" && level < 0.08) {
    concerns.push_back(fmt::format("The vessel is dark. Lengthen the exposure by about {:.0f} stops.",
                                   std::log2(0.5 / std::max(level, 1e-3))));
  }
  if (const auto blur = blur_px(picture, outline); blur > 3) {
    concerns.push_back(fmt::format("The sharpest edges are {:.1f} pixels soft. Focus on the near wall.", *blur));
  }
  if (survey.clearance < kClearance && studio.pass == "milk") {
    concerns.emplace_back("A highlight touches the centre line. Move the lamp 10° further from the camera.");
  }
  if (survey.thumbnails.size() > 1 && moves_right(survey.thumbnails[0], survey.thumbnails[1], outline) == false) {
    concerns.emplace_back(
        "The near side moves left, so the journal's angles would have the wrong sign. Change `reverse` under "
        "[gantry.axes.table].");
  }
  if (still_milk(studio, survey))
    concerns.emplace_back("The vessel is no darker than it was with milk. Is it full of ink?");
  const auto set_s = studio.camera_status().exposure_s, used_s = survey.first.info.exposure_s;
  if (set_s && used_s && !same_setting(*set_s, *used_s)) {
    concerns.push_back(fmt::format("The shutter is set to {:.4g} s, but the picture had {:.4g} s.", *set_s, *used_s));
  }
  return concerns;
}

std::optional<double> ask_number(Studio& studio, const std::string& question, double least, double most) {
  while (true) {
    const std::string answer = studio.ask(question + " (Enter to skip)");
    if (answer.empty()) return {};
    if (const auto value = plain_number(trim(answer, "+")); value >= least && value <= most) return value;
    note(fmt::format("Type a number from {} to {}, with a point for decimals and no unit.", least, most));
  }
}

void ask_facts(Studio& studio, ShootSettings& facts) {
  if (!facts.vessel.height_mm) {
    facts.vessel.height_mm = ask_number(studio, "How tall is the vessel, in millimetres?", 1, 10000);
  }
  if (!facts.lamp.azimuth_deg) {
    facts.lamp.azimuth_deg =
        ask_number(studio, "How many degrees to the camera's right is the lamp? Left is negative.", -180, 180);
  }
}

void describe_camera(const CameraStatus& camera) {
  std::vector<std::string> settings;
  for (const auto& [name, value] : camera.locked) settings.push_back(fmt::format("{} = {}", name, value));
  if (!settings.empty()) note(fmt::format("{} is locked at {}.", camera.name, fmt::join(settings, ", ")));
}

int choose_frames(Studio& studio, const Survey& survey) {
  const auto settled = settled_frames(studio.store.journal(), studio.pass, studio.options);
  if (!survey.outline.measured()) return settled.value_or(kUsualFrames);
  const int own_width = static_cast<int>(kTurn * survey.outline.radius * survey.first.info.size.x);
  const auto width = studio.options.width;
  if (width > own_width * 1.2) {
    studio.warn(fmt::format("The camera resolves about {} pixels round the vessel, not {}. Move it closer or zoom in.",
                            own_width, *width));
  }
  const int advised = width ? recommend_frames(*width) : std::max(recommend_frames(own_width), kUsualFrames);
  if (studio.pass == "milk") {
    note(fmt::format("For maps {} pixels wide, {} frames a pass are recommended.", width.value_or(own_width), advised));
  }
  return settled.value_or(advised);
}

/// The camera's settings for a new pass: the rig's, and for the rest those of the other pass, so that the two compare.
CameraSettings settings_for_pass(const Studio& studio) {
  CameraSettings settings = studio.rig.camera.settings;
  for (const auto& [name, other] : studio.store.journal().passes) {
    if (!other.frames.empty()) settings.insert(other.plan.settings.begin(), other.plan.settings.end());
  }
  return settings;
}

}  // namespace

void pose_arms(Studio& studio, const ShootSettings& facts) {
  for (const auto& [axis, angle_deg] :
       {std::pair{Axis::kCamera, facts.camera.pitch_deg}, {Axis::kLamp, facts.lamp.azimuth_deg}}) {
    if (angle_deg && studio.stage.has(axis)) studio.stage.go(axis, *angle_deg);
  }
}

void check_disk_space(const Studio& studio, const Inspected& sample, int frames) {
  // Frames differ in size, by how well each compresses.
  const double needed = 1.2 * static_cast<double>(sample.bytes * studio.rig.camera.brackets.size()) * frames;
  const auto available = static_cast<double>(fs::space(studio.store.shoot()).available);
  if (needed <= available) return;
  throw Error("{}: {} more frames need about {:.0f} MB, and {:.0f} MB are free. Free some space, or use another disk.",
              studio.store.shoot(), frames, needed / 1e6, available / 1e6);
}

void warn_of_devices(Studio& studio) {
  const CameraStatus& camera = studio.camera_status();
  if (camera.battery_percent.value_or(100) < 50) {
    studio.warn(fmt::format("The camera's battery is at {:.0f}%. Use a mains adapter.", *camera.battery_percent));
  }
  for (const std::string& concern : camera.concerns) studio.warn(concern);
  for (const std::string& concern : studio.stage.status().concerns) studio.warn(concern);
}

Guidance guide_pass(Studio& studio, ShootSettings& facts) {
  const bool attended = studio.options.attended, first_pass = studio.pass == "milk";
  pose_arms(studio, facts);
  if (studio.stage.has(Axis::kCamera)) facts.camera.pitch_deg = studio.stage.angle_deg(Axis::kCamera);
  studio.store.set_model({});
  while (true) {
    studio.connect_camera(settings_for_pass(studio));
    if (!studio.options.checks) {
      return {settled_frames(studio.store.journal(), studio.pass, studio.options).value_or(kUsualFrames)};
    }
    describe_camera(studio.camera_status());
    warn_of_devices(studio);
    const bool choose_lamp = studio.stage.has(Axis::kLamp) && !facts.lamp.azimuth_deg;
    const Survey survey = choose_lamp ? find_lamp_angle(studio, facts) : take_survey(studio);
    const int frames = choose_frames(studio, survey);
    check_disk_space(studio, survey.first, first_pass && !studio.options.pass ? 2 * frames : frames);
    const std::vector<std::string> concerns = picture_concerns(studio, survey);
    if (attended) {
      note(fmt::format("The test picture is {}{}", survey.first.path, concerns.empty() ? ", and it looks fine." : "."));
      for (const std::string& concern : concerns) note("  " + concern);
      const std::string answer = studio.ask("Press Enter to go on, or type t to test again.");
      if (lower_case(answer).starts_with('t')) continue;
      // Only now, since the lamp may have been moved between tests.
      if (first_pass) ask_facts(studio, facts);
    }
    for (const std::string& concern : concerns) studio.warn(concern);
    if (attended) note(fmt::format("Shooting {} frames. Ctrl-C stops, and the same command goes on.", frames));
    studio.store.set_model(survey.first);
    return {frames, still_milk(studio, survey)};
  }
}

}  // namespace milkink::capture
