#include "capture/rig.h"

#include <algorithm>
#include <array>
#include <set>

#include "core/base/text.h"
#include "core/formats/version.h"

namespace milkink::capture {
namespace {

constexpr int kFormat = 1;

CameraRig parse_camera(const Toml& table) {
  CameraRig camera;
  camera.driver =
      static_cast<CameraDriver>(table.required(table.choice("driver", {"gphoto2", "folder", "simulated"}), "driver"));
  camera.model = table.text("model").value_or("");
  camera.port = table.text("port").value_or("");
  camera.timeout_s = table.number("timeout_s", 0.1, 3600).value_or(camera.timeout_s);
  for (const auto& [name, value] : table.table("settings").entries()) camera.settings[lower_case(name)] = value;

  camera.brackets = table.numbers("brackets").value_or(camera.brackets);
  std::sort(camera.brackets.begin(), camera.brackets.end());
  const std::set<double> distinct(camera.brackets.begin(), camera.brackets.end());
  if (!distinct.contains(0) || distinct.size() != camera.brackets.size() || distinct.size() > 9 ||
      camera.brackets.front() < -10 || camera.brackets.back() > 10) {
    throw table.error("brackets", "must be up to 9 different steps from -10 to 10 stops, with 0 among them.");
  }
  if (camera.driver == CameraDriver::kFolder) {
    camera.folder = table.required(table.path("folder"), "folder");
    camera.trigger = table.texts("trigger").value_or(camera.trigger);
    if (camera.brackets.size() > 1) throw table.error("brackets", "a watched folder cannot set the shutter.");
    if (!camera.settings.empty()) throw table.error("settings", "set these in the tethering program instead.");
  }
  return camera;
}

AxisRig parse_axis(const Toml& axes, Axis which) {
  const std::string name = axis_name(which);
  const std::vector<std::string> letters = {"x", "y", "z", "a", "b", "c"};
  AxisRig axis;
  const bool letter_only = axes.is_text(name);
  if (letter_only && which != Axis::kTable) throw axes.error(name, "an arm needs a table with its letter and limits.");
  if (letter_only) return {.letter = kAxisLetters[*axes.choice(name, letters)]};

  const Toml table = axes.table(name);
  const auto letter = table.choice("letter", letters);
  axis.letter = kAxisLetters[which == Axis::kTable ? letter.value_or(0) : table.required(letter, "letter")];
  axis.units_per_deg = table.number("units_per_turn", 1, 1e5).value_or(360) / 360;
  if (table.boolean("reverse").value_or(false)) axis.units_per_deg *= -1;
  axis.speed_deg_s = table.number("speed_deg_s", 0.1, 1e5).value_or(axis.speed_deg_s);
  if (60 * axis.speed_deg_s * std::abs(axis.units_per_deg) < kLeastFeed) {
    throw table.error("speed_deg_s", "is slower than a controller can go. Raise it, or give a turn more units.");
  }
  axis.accel_deg_s2 = table.number("accel_deg_s2", 0.1, 1e9).value_or(axis.accel_deg_s2);
  axis.backlash_deg = table.number("backlash_deg", 0, 30).value_or(axis.backlash_deg);
  axis.home_deg = table.number("home_deg", -360, 360).value_or(0);
  for (const auto& [key, limit] : {std::pair{"min_deg", &axis.min_deg}, {"max_deg", &axis.max_deg}}) {
    const auto value = table.number(key, -1e4, 1e4);
    // An arm that swings too far hits something.
    *limit = which == Axis::kTable ? value.value_or(*limit) : table.required(value, key);
  }
  if (axis.min_deg >= axis.max_deg) throw table.error("max_deg", "must be above min_deg.");
  if (axis.home_deg < axis.min_deg || axis.home_deg > axis.max_deg) {
    throw table.error("home_deg", "must lie between min_deg and max_deg. It is where the axis stands at the start.");
  }
  return axis;
}

GantryRig parse_gantry(const Toml& table) {
  GantryRig gantry;
  gantry.driver = static_cast<GantryDriver>(
      table.required(table.choice("driver", {"grbl", "marlin", "manual", "simulated"}), "driver"));
  const bool serial = gantry.driver == GantryDriver::kGrbl || gantry.driver == GantryDriver::kMarlin;
  gantry.port = serial ? table.required(table.path("port"), "port") : table.path("port").value_or("");
  gantry.baud = table.integer("baud", 300, 4000000).value_or(gantry.driver == GantryDriver::kMarlin ? 250000 : 115200);
  gantry.home = table.boolean("home").value_or(false);
  gantry.settle_s = table.number("settle_s", 0, 600).value_or(gantry.driver == GantryDriver::kSimulated ? 0 : 1);
  gantry.timeout_s = table.number("timeout_s", 0.1, 3600).value_or(gantry.timeout_s);

  const Toml axes = table.table("axes");
  std::set<char> letters;
  for (const Axis which : {Axis::kTable, Axis::kLamp, Axis::kCamera}) {
    if (!axes.has(axis_name(which)) && which != Axis::kTable) continue;
    AxisRig& axis = gantry.axes[which] = parse_axis(axes, which);
    if (!serial) axis.backlash_deg = 0;
    if (!letters.insert(axis.letter).second) throw axes.error(axis_name(which), "has the letter of another axis.");
  }
  return gantry;
}

}  // namespace

RigFile read_rig(const fs::path& path) { return parse_rig(Toml::read(path)); }

RigFile parse_rig(const Toml& file) {
  check_format_version(file, kFormat);
  RigFile rig{parse_camera(file.table("camera")), parse_gantry(file.table("gantry")), parse_shoot_settings(file)};
  if (rig.facts.turntable.step_deg)
    throw file.table("turntable").error("step_deg", "follows from --frames. Remove it.");
  file.reject_unknown_keys();
  return rig;
}

std::string axis_name(Axis axis) { return std::array{"table", "lamp", "camera"}[static_cast<int>(axis)]; }

void check_limits(const GantryRig& rig, Axis axis, double angle_deg) {
  const AxisRig& limits = rig.axes.at(axis);
  if (angle_deg >= limits.min_deg && angle_deg <= limits.max_deg) return;
  const bool low = angle_deg < limits.min_deg;
  throw Error("The {0} would have to go to {1:.1f}°, past its limit of {2:g}°. Check gantry.axes.{0}.{3} in the rig.",
              axis_name(axis), angle_deg, low ? limits.min_deg : limits.max_deg, low ? "min_deg" : "max_deg");
}

}  // namespace milkink::capture
