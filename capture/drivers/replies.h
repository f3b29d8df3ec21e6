#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What the motion controllers say, a line at a time, with no port. A serial line has no checksum, so any text may come.
// A line that is not well formed tells nothing.

namespace milkink::capture {

enum class Reply {
  kOk,
  kRefused,  // the line that we sent
  kReset,
  kStopped,  // by an alarm or a fault, which the operator must see to
  kEndstop,  // Marlin cut a move short, and would go on
  kBusy,
  kOther,
};

Reply grbl_reply(std::string_view line);
Reply marlin_reply(std::string_view line);

/// What a GRBL 1.1, grblHAL or FluidNC board has said of itself since we connected.
class GrblReport {
 public:
  /// Takes in a line such as <Idle|MPos:1.000,0.000,0.000|FS:0,0>, and says whether it was one.
  bool take_status(std::string_view line);
  /// Takes in a line such as $100=250.000.
  void take_setting(std::string_view line);

  /// Such as "Idle" or "Hold:1".
  const std::string& state() const { return state_; }
  /// Of each axis, in machine coordinates and as printed. Empty while work coordinates await their offset.
  const std::vector<double>& position() const { return position_; }
  /// The same in the units of our moves. Nothing if there is no such axis.
  std::optional<double> units_of(char letter) const;

  std::optional<double> setting(int key) const;
  /// The axis's own of the settings that start at `first_key`, if it is above 0.
  std::optional<double> axis_setting(int first_key, char letter) const;

 private:
  std::string state_;
  std::vector<double> position_, work_offset_;
  std::map<int, double> settings_;
};

using AxisValues = std::map<char, double>;

struct MarlinPosition {
  AxisValues units, steps;
};

/// M114's "X:1.00 Y:0.00 Z:0.00 E:0.00 Count X:9 Y:0 Z:0".
std::optional<MarlinPosition> marlin_position(std::string_view line);

/// The steps a unit in "echo: M92 X80.00 Y80.00", each above 0. Empty for any other line.
AxisValues marlin_gearing(std::string_view line);

}  // namespace milkink::capture
