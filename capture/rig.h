#pragma once

#include "capture/devices.h"
#include "core/formats/shoot_settings.h"

namespace milkink::capture {

enum class CameraDriver { kGphoto2, kFolder, kSimulated };
enum class GantryDriver { kGrbl, kMarlin, kManual, kSimulated };

struct CameraRig {
  CameraDriver driver = CameraDriver::kSimulated;
  std::string model, port;  // empty: the one camera that is plugged in
  CameraSettings settings;
  fs::path folder;                   // the watched one
  std::vector<std::string> trigger;  // a command that makes the tethering program shoot
  std::vector<double> brackets = {0};
  double timeout_s = 20;

  /// A camera that has been silent for this long has no more files to give.
  double quiet_s() const { return timeout_s / 20; }
};

/// In the order in which controllers report them.
constexpr std::string_view kAxisLetters = "XYZABC";

/// In units a minute. GRBL raises any lower feed to it.
constexpr double kLeastFeed = 1;

struct AxisRig {
  char letter = 'X';
  double units_per_deg = 1;  // the controller's units; negative for a motor that runs the other way
  double min_deg = -1e9, max_deg = 1e9;
  double home_deg = 0;  // where it stands after homing, or else when a shoot starts
  double speed_deg_s = 15, accel_deg_s2 = 20;
  double backlash_deg = 1;

  /// It can turn on and on, so it need never be wound back.
  bool endless() const { return max_deg >= 720; }
};

struct GantryRig {
  GantryDriver driver = GantryDriver::kSimulated;
  fs::path port;
  int baud = 115200;
  bool home = false;
  bool unlock = false;  // the operator has allowed an alarm to be cleared once
  double settle_s = 0, timeout_s = 10;
  std::map<Axis, AxisRig> axes = {{Axis::kTable, {}}};
};

/// A rig file. As constructed, it is a simulated rig that never waits.
struct RigFile {
  CameraRig camera;
  GantryRig gantry;
  ShootSettings facts;  // for shoot.toml
};

RigFile read_rig(const fs::path& path);
RigFile parse_rig(const Toml& file);

/// "table", "lamp" or "camera".
std::string axis_name(Axis axis);

/// Throws if the angle is outside the axis's limits.
void check_limits(const GantryRig& rig, Axis axis, double angle_deg);

}  // namespace milkink::capture
