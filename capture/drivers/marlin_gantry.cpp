// Marlin says "ok" to anything, and holds back moves of a few steps while its position runs on. So only the stepper
// counts of M114, after M400, are believed.

#include <utility>

#include "capture/drivers/drivers.h"
#include "capture/drivers/ramp.h"
#include "capture/drivers/serial_port.h"
#include "capture/plan.h"
#include "capture/waiting.h"
#include "core/base/process.h"

namespace milkink::capture {
namespace {

/// Marlin holds back anything under 6, and rounding can take one off.
constexpr double kLeastSteps = 7;
constexpr double kHomingS = 300;

/// The number after the first " X" or " X:" that is followed by one.
std::optional<double> word_value(const std::string& text, char letter) {
  const std::string padded = " " + text;
  for (size_t at = 0; (at = padded.find(std::string{' ', letter}, at)) != std::string::npos; ++at) {
    const char* start = padded.c_str() + at + (padded[at + 2] == ':' ? 3 : 2);
    char* end = nullptr;
    const double value = std::strtod(start, &end);
    if (end != start) return value;
  }
  return {};
}

class MarlinGantry : public Gantry {
 public:
  explicit MarlinGantry(GantryRig rig) : rig_(std::move(rig)) {}

  GantryStatus connect() override {
    port_.reset();
    port_.emplace(rig_.port, rig_.baud);
    identify();
    // No inches, no relative moves, no release of the motors after two minutes, and no silent clamping: we check
    // limits.
    for (const char* line : {"G21", "G90", "M84 S0", "M211 S0"}) command(line);
    std::string letters;
    for (const auto& [axis, geared] : rig_.axes) letters += std::string{' ', geared.letter};
    if (rig_.home) command("G28" + letters, kHomingS);
    std::string steps = line_with("M92", command("M92"));
    if (steps.empty()) steps = line_with("M92", command("M503"));
    command("M400", kHomingS);
    const auto [logical, counts] = locate();
    for (const auto& [axis, geared] : rig_.axes) {
      const auto printed = word_value(steps, geared.letter), at = word_value(logical, geared.letter);
      if (printed.value_or(0) <= 0 || !at) {
        throw Error("{}: Marlin has no {} axis. Check gantry.axes.{}.letter.", rig_.port, geared.letter,
                    axis_name(axis));
      }
      Motor& motor = motors_[axis] = {exact_steps_per_deg(*printed, geared), count_of(counts, geared)};
      motor.target_deg = reading_deg(axis);
      const double offset = *at - motor.target_deg * geared.units_per_deg;
      if (std::abs(offset) * *printed > 1 + 0.005 * std::abs(*at)) motor.offset_units = offset;
    }
    return {"Marlin"};
  }

  double reading_deg(Axis axis) const override { return motors_.at(axis).count / motors_.at(axis).steps_per_deg; }

  double least_move_deg(Axis axis) const override { return kLeastSteps / std::abs(motors_.at(axis).steps_per_deg); }

  void move_to(Axis axis, double to_deg) override {
    const AxisRig& geared = rig_.axes.at(axis);
    Motor& motor = motors_.at(axis);
    if (count_of(locate().second, geared) != motor.count) {
      throw PositionLost("{}: the controller's position changed while it stood.", rig_.port);
    }
    const double accel = geared.accel_deg_s2 * std::abs(geared.units_per_deg);
    if (!std::exchange(motor.ramp_set, true) || rig_.axes.size() > 1) {
      command(fmt::format("M204 P{0:.2f} T{0:.2f}", std::max(accel, 1.0)));
      // The jump in speed that Marlin allows from rest.
      command(fmt::format("M205 {}{:.2f}", geared.letter, std::max(accel / 20, 0.1)));
    }

    // Marlin's only quick stop is abrupt and loses the position. So a long move is fed in pieces, a little ahead of the
    // motion, and Ctrl-C lets the queue run out.
    constexpr double kPieceS = 0.5;
    const double from_deg = motor.target_deg, distance_deg = std::abs(to_deg - from_deg);
    const double piece_deg = std::max(geared.speed_deg_s * kPieceS, least_move_deg(axis));
    const int pieces = std::max(1, static_cast<int>(distance_deg / piece_deg));
    for (int i = 1; i <= pieces && !interrupted(); ++i) {
      const double piece_end_deg = glm::mix(from_deg, to_deg, static_cast<double>(i) / pieces);
      command(move_line(geared, piece_end_deg * geared.units_per_deg + motor.offset_units, geared.speed_deg_s));
      if (i >= 3 && i < pieces) idle_for(distance_deg / pieces / geared.speed_deg_s);
    }
    command("M400", 2 * move_time_s(geared, distance_deg));
    stop_if_interrupted();

    const double count = count_of(locate().second, geared);
    const double wanted = (to_deg - from_deg) * motor.steps_per_deg;
    if (std::abs(count - motor.count - wanted) > 1.05 + 0.005 * distance_deg * std::abs(geared.units_per_deg)) {
      throw PositionLost("{}: the {} should have made {:.0f} steps, but Marlin counted {:.0f}.", rig_.port,
                         axis_name(axis), wanted, count - motor.count);
    }
    motor.count = count;
    motor.target_deg = to_deg;
  }

 private:
  struct Motor {
    double steps_per_deg = 1, count = 0;
    double target_deg = 0;    // of the last move
    double offset_units = 0;  // of Marlin's coordinates from its counts, as after G92
    bool ramp_set = false;
  };

  /// M92 prints two decimals, such as 8.89. A turn is a round number of steps, such as 3,200, which restores the rest.
  static double exact_steps_per_deg(double printed, const AxisRig& geared) {
    const double units_per_turn = 360 * geared.units_per_deg, steps = printed * units_per_turn;
    const double round_steps = 100 * std::round(steps / 100);
    return (std::abs(round_steps - steps) <= 0.005 * std::abs(units_per_turn) ? round_steps : steps) / 360;
  }

  static std::string line_with(std::string_view word, const std::vector<std::string>& lines) {
    for (const std::string& line : lines) {
      if (line.find(word) != std::string::npos && line.find("Unknown") == std::string::npos) return line;
    }
    return "";
  }

  double count_of(const std::string& counts, const AxisRig& geared) const {
    if (const auto count = word_value(counts, geared.letter)) return *count;
    throw Error("{}: Marlin counts no steps for {}. Build it for a Cartesian machine.", rig_.port, geared.letter);
  }

  /// The two halves of "X:1.00 Y:0.00 Z:0.00 E:0.00 Count X:9 Y:0 Z:0".
  std::pair<std::string, std::string> locate() {
    const std::string line = line_with("Count", command("M114"));
    if (line.empty()) throw PositionLost("{}: Marlin did not say where it stands.", rig_.port);
    return {line.substr(0, line.find("Count")), line.substr(line.find("Count"))};
  }

  void identify() {
    port_->skip_until_silent(0.05, rig_.timeout_s);
    for (Deadline deadline(rig_.timeout_s); !deadline.passed();) {
      stop_if_interrupted();
      port_->write("M115\n");
      for (const Deadline again(rig_.timeout_s / 10); const auto line = port_->read_line(again.left_s());) {
        if (line->find("FIRMWARE_NAME") != std::string::npos) return port_->skip_until_silent(0.2, rig_.timeout_s);
      }
    }
    throw PositionLost("{}: no Marlin answers at {} baud. Check the power, gantry.baud and gantry.driver.", rig_.port,
                       rig_.baud);
  }

  std::optional<std::string> next_line(double timeout_s) {
    auto line = port_->read_line(timeout_s);
    if (line && line->ends_with("start")) throw PositionLost("{}: the controller was reset.", rig_.port);
    if (line && (line->starts_with("Error:") || line->starts_with("!!"))) {
      throw Error("{}: Marlin stopped with \"{}\". Find the cause, then reset it.", rig_.port, *line);
    }
    return line;
  }

  void idle_for(double seconds) {
    for (const Deadline end(seconds); !end.passed() && !interrupted();) next_line(std::min(end.left_s(), 0.05));
  }

  /// Sends a line, and returns what comes before its "ok". "busy" buys more time, but not without end.
  std::vector<std::string> command(const std::string& line, double extra_s = 0) {
    constexpr size_t kMostLines = 1000;
    port_->write(line + "\n");
    std::vector<std::string> lines;
    const Deadline limit(10 * rig_.timeout_s + extra_s);
    for (Deadline silence(rig_.timeout_s + extra_s); !limit.passed() && lines.size() < kMostLines;) {
      const auto answer = next_line(silence.left_s());
      if (!answer) break;
      if (answer->starts_with("ok")) return lines;
      if (answer->find("busy") != std::string::npos) silence = Deadline(rig_.timeout_s + extra_s);
      lines.push_back(*answer);
    }
    throw PositionLost("{}: the controller did not answer \"{}\".", rig_.port, line);
  }

  GantryRig rig_;
  std::optional<SerialPort> port_;
  std::map<Axis, Motor> motors_;
};

}  // namespace

std::unique_ptr<Gantry> make_marlin_gantry(const GantryRig& rig) { return std::make_unique<MarlinGantry>(rig); }

}  // namespace milkink::capture
