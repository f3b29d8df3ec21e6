#pragma once

#include <vector>

#include "capture/rig.h"

namespace milkink::capture {

struct RampPiece {
  double to_deg = 0, speed_deg_s = 0;
};

/// From rest to rest, within the axis's speed and acceleration.
double move_time_s(const AxisRig& axis, double distance_deg);

/// A move as up to eleven pieces at rising and then falling speeds. A controller that would accelerate too hard
/// follows the axis's own acceleration in small steps, and nothing is written to its EEPROM.
std::vector<RampPiece> ramp_pieces(const AxisRig& axis, double from_deg, double to_deg);

/// One G1 line, in fixed decimals as the firmwares require.
std::string move_line(const AxisRig& axis, double to_units, double speed_deg_s);

}  // namespace milkink::capture
