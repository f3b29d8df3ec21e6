// GRBL 1.1, grblHAL and FluidNC. "ok" only means that a move is queued, and a status asked for at once still says Idle.
// So a move ends with a dwell, whose "ok" waits for the motion, and then with a status that must show the target.

#include <utility>

#include "capture/drivers/drivers.h"
#include "capture/drivers/ramp.h"
#include "capture/drivers/replies.h"
#include "capture/drivers/serial_port.h"
#include "capture/waiting.h"
#include "core/base/process.h"

namespace milkink::capture {
namespace {

constexpr double kPollS = 0.2;
constexpr std::string_view kSoftReset = "\x18";
constexpr int kIdleDelay = 1, kStepsPerUnit = 100, kAcceleration = 120;

class GrblGantry : public Gantry {
 public:
  explicit GrblGantry(GantryRig rig) : rig_(std::move(rig)) {}

  GantryStatus connect() override {
    // The operator has seen only the alarm that stands now.
    const bool unlock = std::exchange(rig_.unlock, false);
    port_.reset();
    port_.emplace(rig_.port, rig_.baud);
    report_ = {};
    wake();
    if (state() != "Idle") clear_state(unlock);
    fall_in_step();
    for (const std::string& line : command("$$")) report_.take_setting(line);
    if (rig_.home) command("$H", kLongestMoveS);
    command("G21 G90 G94");
    await_idle();
    GantryStatus status;
    if (report_.setting(kIdleDelay).value_or(255) != 255) {
      status.concerns.emplace_back(
          "The controller releases its motors after each move, so the table can drift. Send it $1=255 to hold them.");
    }
    return status;
  }

  double reading_deg(Axis axis) const override {
    const AxisRig& geared = rig_.axes.at(axis);
    const auto units = report_.units_of(geared.letter);
    if (!units) throw no_such_axis(rig_, axis);
    return *units / geared.units_per_deg;
  }

  void move_to(Axis axis, double to_deg) override {
    const AxisRig& geared = rig_.axes.at(axis);
    // A board that sends no greeting shows a reset only by its position.
    const std::vector<double> before = report_.position();
    await_idle();
    if (report_.position() != before) {
      throw PositionLost("{}: the controller's position changed while it stood.", rig_.port);
    }

    const double units = std::abs(geared.units_per_deg);
    const bool gentle =
        report_.axis_setting(kAcceleration, geared.letter).value_or(1e12) <= geared.accel_deg_s2 * units;
    const auto pieces =
        gentle ? std::vector<RampPiece>{{to_deg, geared.speed_deg_s}} : ramp_pieces(geared, reading_deg(axis), to_deg);
    for (const RampPiece& piece : pieces) {
      command("G53 " + move_line(geared, piece.to_deg * geared.units_per_deg, piece.speed_deg_s));
    }
    command("G4 P0.01");
    await_idle();
    const double steps_per_unit = report_.axis_setting(kStepsPerUnit, geared.letter).value_or(4);
    if (std::abs(reading_deg(axis) - to_deg) * units > 0.6 / steps_per_unit + 0.003) {
      throw PositionLost("{}: the {} was sent to {:.3f}°, but the controller has it at {:.3f}°.", rig_.port,
                         axis_name(axis), to_deg, reading_deg(axis));
    }
  }

 private:
  const std::string& state() const { return report_.state(); }

  /// A reset now would lose steps, or skip FluidNC's start-up checks.
  bool busy() const {
    return state() == "Run" || state() == "Jog" || state() == "Home" || state() == "Hold:1" || state() == "Starting";
  }

  /// Asks for a status outside a run, when greetings and old answers mean nothing.
  bool probe() {
    port_->write("?");
    for (const Deadline deadline(kPollS); const auto line = port_->read_line(deadline.left_s());) {
      if (report_.take_status(*line)) return true;
      if (line->starts_with("<Idle,") || line->starts_with("<Alarm,")) {
        throw Error("{}: this is GRBL 0.9 or older. Flash GRBL 1.1.", rig_.port);
      }
    }
    return false;
  }

  /// Waits out a boot, or a move that a killed capture left running.
  void wake() {
    port_->skip_until_silent(0.05, rig_.timeout_s);
    bool reset_sent = false;
    for (const Deadline deadline(rig_.timeout_s); !probe();) {
      stop_if_interrupted();
      if (deadline.passed()) throw no_answer(rig_, "GRBL");
      // After a limit alarm GRBL hears nothing else.
      if (deadline.left_s() < rig_.timeout_s / 2 && !std::exchange(reset_sent, true)) port_->write(kSoftReset);
    }
    for (const Deadline deadline(kLongestMoveS); busy() && !deadline.passed(); probe()) pause_for(kPollS);
  }

  void clear_state(bool unlock) {
    const auto check_free = [&] {
      if (state().starts_with("Alarm") && !rig_.home && !unlock) {
        throw Error("{}: the controller is locked by an alarm. See that the rig can move freely, then add --unlock.",
                    rig_.port);
      }
      if (state().starts_with("Door") && state() != "Door:0") {
        throw Error("{}: the controller's safety door is open. Close it.", rig_.port);
      }
    };
    check_free();
    port_->write(kSoftReset);  // drops a held move, and keeps the position
    pause_for(kPollS);
    wake();
    check_free();  // a board that was asleep wakes into an alarm
    if (state().starts_with("Alarm") && !rig_.home) port_->write("$X\n");
  }

  /// Reads past every answer that is still on its way, however late, by asking for one that looks like no other. The
  /// empty line ends any error that grblHAL has kept.
  void fall_in_step() {
    port_->write("\n$I\n");
    bool version_seen = false;
    for (const Deadline deadline(rig_.timeout_s); const auto line = port_->read_line(deadline.left_s());) {
      version_seen |= line->starts_with("[VER:");
      if (version_seen && grbl_reply(*line) == Reply::kOk) return;
    }
    throw no_answer(rig_, "GRBL");
  }

  /// Takes in a line of a run, and says whether it was a status. Throws for anything that ends the run.
  bool heed(const std::string& line) {
    const Reply reply = grbl_reply(line);
    if (reply == Reply::kReset) throw PositionLost("{}: the controller was reset.", rig_.port);
    if (reply == Reply::kStopped) {
      throw Error(
          "{}: the controller stopped with {}, such as for a limit switch or an emergency stop. Find the cause.",
          rig_.port, line);
    }
    if (!report_.take_status(line)) return false;
    if (state().starts_with("Hold") || state().starts_with("Door")) {
      throw Error("{}: the controller was put on hold ({}).", rig_.port, state());
    }
    return true;
  }

  /// Sends a line, and returns what comes before its "ok". The time starts again for as long as an axis moves.
  std::vector<std::string> command(const std::string& line, double extra_s = 0) {
    port_->write(line + "\n");
    std::vector<std::string> lines;
    Deadline deadline(rig_.timeout_s + extra_s), poll(kPollS);
    for (std::vector<double> seen = report_.position(); !deadline.passed() && lines.size() < kMostReplyLines;) {
      if (interrupted() && line == "$H") port_->write(kSoftReset);  // homing ignores a hold
      if (interrupted()) halt();
      if (poll.passed()) {
        port_->write("?");
        poll = Deadline(kPollS);
      }
      const auto answer = port_->read_line(std::min(poll.left_s(), 0.05));
      if (!answer) continue;
      if (heed(*answer)) {
        if (std::exchange(seen, report_.position()) != report_.position())
          deadline = Deadline(rig_.timeout_s + extra_s);
      } else if (grbl_reply(*answer) == Reply::kOk) {
        return lines;
      } else if (grbl_reply(*answer) == Reply::kRefused) {
        throw Error(
            "{}: the controller refused \"{}\" with {}. Check gantry.axes and gantry.home against its settings.",
            rig_.port, line, *answer);
      } else {
        lines.push_back(*answer);
      }
    }
    throw PositionLost("{}: the controller did not answer \"{}\".", rig_.port, line);
  }

  /// With $10=0, the offset that gives the machine's position comes in only one status in ten.
  void await_idle() {
    for (const Deadline deadline(rig_.timeout_s + 10 * kPollS); !deadline.passed();) {
      port_->write("?");
      for (const Deadline poll(kPollS); const auto line = port_->read_line(poll.left_s());) {
        if (heed(*line) && state() == "Idle" && !report_.position().empty()) return;
      }
      if (interrupted()) halt();
      if (state().starts_with("Alarm")) {
        throw Error("{}: the controller is locked by an alarm. Find the cause.", rig_.port);
      }
    }
    throw PositionLost("{}: the controller is not idle (it last said {}).", rig_.port, state());
  }

  /// Brakes, and only then resets to empty the queue, so that the position survives.
  void halt() {
    port_->write("!");
    for (const Deadline deadline(rig_.timeout_s); !deadline.passed();) {
      // A status from before the hold may still say Idle.
      for (const Deadline poll(kPollS); port_->read_line(poll.left_s());) continue;
      if (probe() && !busy()) break;
    }
    port_->write(kSoftReset);
    stop_if_interrupted();
  }

  GantryRig rig_;
  std::optional<SerialPort> port_;
  GrblReport report_;
};

}  // namespace

std::unique_ptr<Gantry> make_grbl_gantry(const GantryRig& rig) { return std::make_unique<GrblGantry>(rig); }

}  // namespace milkink::capture
