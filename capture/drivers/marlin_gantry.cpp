// Marlin says "ok" to anything, and holds back moves of a few steps while its position runs on. So only the stepper
// counts of M114, after M400, are believed.

#include <utility>

#include "capture/drivers/drivers.h"
#include "capture/drivers/ramp.h"
#include "capture/drivers/replies.h"
#include "capture/drivers/serial_port.h"
#include "capture/waiting.h"
#include "core/base/process.h"

namespace milkink::capture {
namespace {

/// Marlin holds back anything under 6, and rounding can take one off.
constexpr double kLeastSteps = 7;

class MarlinGantry : public Gantry {
 public:
  explicit MarlinGantry(GantryRig rig) : rig_(std::move(rig)) {}

  GantryStatus connect() override {
    ready_ = false;
    port_.reset();
    port_.emplace(rig_.port, rig_.baud);
    identify();
    // No inches, relative moves or feed override, and no release of the motors after two minutes. No silent clamping
    // either: we check the limits.
    for (const char* line : {"G21", "G90", "M220 S100", "M84 S0", "M211 S0"}) command(line);
    // Before homing, because G28 homes every axis if it knows none of those named.
    const AxisValues gearing = read_gearing();
    // R0, or it would first raise Z to clear a printer's bed.
    std::string homing = "G28 R0";
    for (const auto& [axis, geared] : rig_.axes) {
      if (!gearing.contains(geared.letter)) throw no_such_axis(rig_, axis);
      homing += std::string{' ', geared.letter};
    }
    if (rig_.home) command(homing, kLongestMoveS);
    command("M420 S0");  // bed levelling, which G28 can switch on, moves Z with X and Y
    command("M400", kLongestMoveS);
    const MarlinPosition position = locate();
    for (const auto& [axis, geared] : rig_.axes) {
      const double printed = gearing.at(geared.letter), at = position.units.at(geared.letter);
      Motor& motor = motors_[axis] = {exact_steps_per_deg(printed, geared), position.steps.at(geared.letter)};
      motor.target_deg = reading_deg(axis);
      const double offset = at - motor.target_deg * geared.units_per_deg;
      if (std::abs(offset) * printed > 1 + 0.005 * std::abs(at)) motor.offset_units = offset;
    }
    ready_ = true;
    return {};
  }

  double reading_deg(Axis axis) const override { return motors_.at(axis).count / motors_.at(axis).steps_per_deg; }

  double least_move_deg(Axis axis) const override { return kLeastSteps / std::abs(motors_.at(axis).steps_per_deg); }

  void move_to(Axis axis, double to_deg) override {
    const AxisRig& geared = rig_.axes.at(axis);
    Motor& motor = motors_.at(axis);
    if (locate().steps.at(geared.letter) != motor.count) {
      throw PositionLost("{}: the controller's position changed while it stood.", rig_.port);
    }
    const double accel = geared.accel_deg_s2 * std::abs(geared.units_per_deg);
    if (!std::exchange(motor.ramp_set, true) || rig_.axes.size() > 1) {
      command(fmt::format("M204 P{0:.2f} T{0:.2f}", std::max(accel, 0.01)));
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

    const double count = locate().steps.at(geared.letter);
    const double wanted = (to_deg - from_deg) * motor.steps_per_deg;
    if (std::abs(count - motor.count - wanted) > 1.05 + 0.005 * distance_deg * std::abs(geared.units_per_deg)) {
      throw PositionLost("{}: the {} should have made {:.0f} steps, but Marlin counted {:.0f}.{}", rig_.port,
                         axis_name(axis), wanted, count - motor.count,
                         count == motor.count && !rig_.home ? " It may be built to move only once homed." : "");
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
    const bool near = round_steps != 0 && std::abs(round_steps - steps) <= 0.005 * std::abs(units_per_turn);
    return (near ? round_steps : steps) / 360;
  }

  /// A build whose steps cannot be edited has no M92.
  AxisValues read_gearing() {
    for (const char* question : {"M92", "M503"}) {
      for (const std::string& line : command(question)) {
        if (AxisValues gearing = marlin_gearing(line); !gearing.empty()) return gearing;
      }
    }
    throw Error("{}: Marlin does not say its steps a unit. Build it with M92 or M503.", rig_.port);
  }

  /// It has every axis of the rig.
  MarlinPosition locate() {
    std::optional<MarlinPosition> position;
    for (const std::string& line : command("M114")) {
      if (auto said = marlin_position(line)) position = std::move(said);
    }
    for (const auto& [axis, geared] : rig_.axes) {
      if (position && position->units.contains(geared.letter) && position->steps.contains(geared.letter)) continue;
      throw PositionLost("{}: Marlin counts no steps for {}. It must be built for a Cartesian machine.", rig_.port,
                         geared.letter);
    }
    return *position;
  }

  /// Asks until Marlin has booted. Then it reads past the answers to every try, however late, by asking for one that
  /// looks like no other.
  void identify() {
    const auto await = [&](double seconds, std::string_view words) {
      for (const Deadline deadline(seconds); const auto line = port_->read_line(deadline.left_s());) {
        if (line->find(words) != std::string::npos) return true;
      }
      return false;
    };
    port_->skip_until_silent(0.05, rig_.timeout_s);
    for (const Deadline deadline(rig_.timeout_s);
         port_->write("M115\n"), !await(rig_.timeout_s / 10, "FIRMWARE_NAME");) {
      stop_if_interrupted();
      if (deadline.passed()) throw no_answer(rig_, "Marlin");
    }
    port_->write("M114\n");
    if (!await(rig_.timeout_s, "Count") || !await(rig_.timeout_s, "ok")) throw no_answer(rig_, "Marlin");
  }

  /// Throws for anything that ends the run.
  std::optional<std::string> next_line(double timeout_s) {
    auto line = port_->read_line(timeout_s);
    const Reply reply = line ? marlin_reply(*line) : Reply::kOther;
    if (reply == Reply::kReset) throw PositionLost("{}: the controller was reset.", rig_.port);
    if (reply == Reply::kStopped) {
      throw Error("{}: Marlin stopped with \"{}\". Find the cause, then reset it.", rig_.port, *line);
    }
    // Another try would drive the axis into its switch again.
    if (reply == Reply::kEndstop && ready_) {
      throw Error("{}: an axis ran into its limit switch (\"{}\"). Find the cause.", rig_.port, *line);
    }
    return line;
  }

  void idle_for(double seconds) {
    for (const Deadline end(seconds); !end.passed() && !interrupted();) next_line(std::min(end.left_s(), 0.05));
  }

  /// Sends a line, and returns what comes before its "ok". "busy" buys more time, but not without end.
  std::vector<std::string> command(const std::string& line, double extra_s = 0) {
    port_->write(line + "\n");
    std::vector<std::string> lines;
    const Deadline limit(10 * rig_.timeout_s + extra_s);
    for (Deadline silence(rig_.timeout_s + extra_s); !limit.passed() && lines.size() < kMostReplyLines;) {
      const auto answer = next_line(silence.left_s());
      if (!answer) break;
      if (marlin_reply(*answer) == Reply::kOk) return lines;
      if (marlin_reply(*answer) == Reply::kBusy) silence = Deadline(rig_.timeout_s + extra_s);
      lines.push_back(*answer);
    }
    throw PositionLost("{}: the controller did not answer \"{}\".", rig_.port, line);
  }

  GantryRig rig_;
  std::optional<SerialPort> port_;
  std::map<Axis, Motor> motors_;
  bool ready_ = false;  // homing, which meets the switches on purpose, is over
};

}  // namespace

std::unique_ptr<Gantry> make_marlin_gantry(const GantryRig& rig) { return std::make_unique<MarlinGantry>(rig); }

}  // namespace milkink::capture
