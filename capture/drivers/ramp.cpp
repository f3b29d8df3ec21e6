#include "capture/drivers/ramp.h"

namespace milkink::capture {
namespace {

double peak_speed_deg_s(const AxisRig& axis, double distance_deg) {
  return std::min(axis.speed_deg_s, std::sqrt(distance_deg * axis.accel_deg_s2));
}

}  // namespace

double move_time_s(const AxisRig& axis, double distance_deg) {
  const double distance = std::abs(distance_deg), peak = peak_speed_deg_s(axis, distance);
  return distance > 0 ? distance / peak + peak / axis.accel_deg_s2 : 0;
}

std::vector<RampPiece> ramp_pieces(const AxisRig& axis, double from_deg, double to_deg) {
  constexpr double kShortestPieceS = 0.1;
  const double distance = std::abs(to_deg - from_deg), sign = to_deg < from_deg ? -1 : 1;
  const double peak = peak_speed_deg_s(axis, distance);
  const double ramp_s = peak / axis.accel_deg_s2, cruise_deg = distance - peak * ramp_s;
  const int steps = static_cast<int>(std::min(ramp_s / kShortestPieceS, 5.0));
  if (distance == 0) return {{to_deg, axis.speed_deg_s}};
  if (steps < 2) return {{to_deg, distance / move_time_s(axis, distance)}};

  std::vector<RampPiece> pieces;
  double at_deg = from_deg;
  const auto add = [&](double speed, double seconds) { pieces.push_back({at_deg += sign * speed * seconds, speed}); };
  for (int i = 0; i < steps; ++i) add(peak * (i + 0.5) / steps, ramp_s / steps);
  if (cruise_deg > 1e-6) add(peak, cruise_deg / peak);
  for (int i = steps - 1; i >= 0; --i) add(peak * (i + 0.5) / steps, ramp_s / steps);
  pieces.back().to_deg = to_deg;
  return pieces;
}

std::string move_line(const AxisRig& axis, double to_units, double speed_deg_s) {
  const double units_a_minute = 60 * speed_deg_s * std::abs(axis.units_per_deg);
  return fmt::format("G1 {}{:.4f} F{:.1f}", axis.letter, to_units, std::max(units_a_minute, kLeastFeed));
}

}  // namespace milkink::capture
