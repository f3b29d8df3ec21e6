// GRBL 1.1, grblHAL and FluidNC. "ok" only means that a move is queued, and a status asked for at once still says Idle.
// So a move ends with a dwell, whose "ok" waits for the motion, and then with a status that must show the target.

#include <utility>

#include "capture/drivers/drivers.h"
#include "capture/drivers/ramp.h"
#include "capture/drivers/serial_port.h"
#include "capture/waiting.h"
#include "core/base/process.h"
#include "core/base/text.h"

namespace milkink::capture {
namespace {

constexpr double kPollS = 0.2;
constexpr double kHomingS = 300;
constexpr std::string_view kSoftReset = "\x18";

std::vector<double> numbers_in(std::string_view list) {
  std::vector<double> numbers;
  for (const std::string_view item : split(list, ',')) numbers.push_back(std::atof(std::string(item).c_str()));
  return numbers;
}

class GrblGantry : public Gantry {
 public:
  explicit GrblGantry(GantryRig rig) : rig_(std::move(rig)) {}

  GantryStatus connect() override {
    port_.reset();
    port_.emplace(rig_.port, rig_.baud);
    settings_.clear();
    work_offset_.clear();
    wake();
    if (state_ != "Idle") clear_state();
    send("");  // ends any error that grblHAL has kept
    port_->skip_until_silent(0.05, rig_.timeout_s);
    std::string name = "GRBL";
    for (const std::string& line : command("$I")) {
      if (line.starts_with("[VER:")) name += " " + std::string(trim(line.substr(5), "]:"));
    }
    for (const std::string& line : command("$$")) {
      int key = 0;
      double value = 0;
      if (std::sscanf(line.c_str(), "$%9d=%lf", &key, &value) == 2) settings_[key] = value;
    }
    if (rig_.home) command("$H", kHomingS);
    command("G21 G90 G94");
    await_idle();
    GantryStatus status{name};
    if (setting(1).value_or(255) < 255) {
      status.concerns.emplace_back(
          "The controller releases its motors after each move, so the table can drift. Send it $1=255 to hold them.");
    }
    return status;
  }

  double reading_deg(Axis axis) const override {
    const AxisRig& geared = rig_.axes.at(axis);
    if (slot(geared) >= machine_.size()) {
      throw Error("{}: the controller has no {} axis. Check gantry.axes.{}.letter.", rig_.port, geared.letter,
                  axis_name(axis));
    }
    const bool inches = setting(13) == 1 && slot(geared) < 3;
    return machine_[slot(geared)] * (inches ? 25.4 : 1) / geared.units_per_deg;
  }

  void move_to(Axis axis, double to_deg) override {
    const AxisRig& geared = rig_.axes.at(axis);
    // A board that sends no greeting shows a reset only by its position.
    const std::vector<double> before = machine_;
    await_idle();
    if (machine_ != before) throw PositionLost("{}: the controller's position changed while it stood.", rig_.port);

    const double units = std::abs(geared.units_per_deg);
    const bool gentle = setting(120 + slot(geared)).value_or(1e12) <= geared.accel_deg_s2 * units;
    const auto pieces =
        gentle ? std::vector<RampPiece>{{to_deg, geared.speed_deg_s}} : ramp_pieces(geared, reading_deg(axis), to_deg);
    for (const RampPiece& piece : pieces) {
      command("G53 " + move_line(geared, piece.to_deg * geared.units_per_deg, piece.speed_deg_s));
    }
    command("G4 P0.01");
    await_idle();
    const double steps_per_unit = setting(100 + slot(geared)).value_or(4);
    if (std::abs(reading_deg(axis) - to_deg) * units > 0.6 / steps_per_unit + 0.003) {
      throw PositionLost("{}: the {} was sent to {:.3f}°, but the controller has it at {:.3f}°.", rig_.port,
                         axis_name(axis), to_deg, reading_deg(axis));
    }
  }

 private:
  static size_t slot(const AxisRig& axis) { return std::string_view("XYZABC").find(axis.letter); }

  std::optional<double> setting(size_t key) const {
    const auto found = settings_.find(static_cast<int>(key));
    return found == settings_.end() ? std::nullopt : std::optional(found->second);
  }

  void send(const std::string& line) { port_->write(line + "\n"); }

  /// Takes in a line such as <Idle|MPos:1.000,0.000,0.000|FS:0,0>, and says whether it was one.
  bool parse_status(std::string_view line) {
    if (!line.starts_with('<') || !line.ends_with('>')) return false;
    const auto fields = split(line.substr(1, line.size() - 2), '|');
    if (fields.size() < 2) throw Error("{}: this is GRBL 0.9 or older. Flash GRBL 1.1.", rig_.port);
    state_ = fields[0];
    std::vector<double> work;
    for (const std::string_view field : fields) {
      if (field.starts_with("MPos:")) machine_ = numbers_in(field.substr(5));
      if (field.starts_with("WPos:")) work = numbers_in(field.substr(5));
      if (field.starts_with("WCO:")) work_offset_ = numbers_in(field.substr(4));
    }
    located_ = work.empty() || work.size() == work_offset_.size();
    if (work.empty() || !located_) return true;
    // Rounded as GRBL prints, so that a position and its offset cancel exactly.
    for (size_t i = 0; i < work.size(); ++i) work[i] = std::round(1e4 * (work[i] + work_offset_[i])) / 1e4;
    machine_ = work;
    return true;
  }

  /// Asks for a status outside a run, when greetings and old answers mean nothing.
  bool probe() {
    port_->write("?");
    for (const Deadline deadline(kPollS); const auto line = port_->read_line(deadline.left_s());) {
      if (parse_status(*line)) return true;
    }
    return false;
  }

  /// Waits out a boot, or a move that a killed capture left running.
  void wake() {
    port_->skip_until_silent(0.05, rig_.timeout_s);
    bool reset_sent = false;
    for (const Deadline deadline(rig_.timeout_s); !probe();) {
      stop_if_interrupted();
      if (deadline.passed()) {
        throw PositionLost("{}: no GRBL answers at {} baud. Check the power, gantry.baud and gantry.driver.", rig_.port,
                           rig_.baud);
      }
      // After a limit alarm GRBL hears nothing else.
      if (deadline.left_s() < rig_.timeout_s / 2 && !std::exchange(reset_sent, true)) port_->write(kSoftReset);
    }
    for (const Deadline deadline(kHomingS); moving() && !deadline.passed(); probe()) pause_for(kPollS);
  }

  bool moving() const { return state_ == "Run" || state_ == "Jog" || state_ == "Home" || state_ == "Hold:1"; }

  void clear_state() {
    const auto locked = [&] { return state_.starts_with("Alarm"); };
    const bool unlock = std::exchange(rig_.unlock, false);
    if (locked() && !rig_.home && !unlock) {
      throw Error("{}: the controller is locked by an alarm. See that the rig can move freely, then add --unlock.",
                  rig_.port);
    }
    if (state_.starts_with("Door")) throw Error("{}: the controller's safety door is open. Close it.", rig_.port);
    port_->write(kSoftReset);  // drops a held move, and keeps the position
    pause_for(kPollS);
    wake();
    port_->skip_until_silent(0.05, rig_.timeout_s);
    if (!locked()) return;
    if (!rig_.home && !unlock) return clear_state();
    if (rig_.home) return;
    send("$X");
    pause_for(kPollS);
  }

  /// The next line of a run that is not a status. Throws for anything that says the position is lost.
  std::optional<std::string> next_line(double timeout_s) {
    auto line = port_->read_line(timeout_s);
    if (!line) return {};
    const std::string lower = lower_case(*line);
    if (lower.starts_with("grbl") || lower.starts_with("fluidnc") || lower.starts_with("rst:") || lower == "alarm:3") {
      throw PositionLost("{}: the controller was reset.", rig_.port);
    }
    if (lower.starts_with("alarm")) {
      throw Error(
          "{}: the controller stopped with {}, such as for a limit switch or an emergency stop. Find the cause.",
          rig_.port, *line);
    }
    if (parse_status(*line) && (state_.starts_with("Hold") || state_.starts_with("Door"))) {
      throw Error("{}: the controller was put on hold ({}).", rig_.port, state_);
    }
    return line;
  }

  /// Sends a line, and returns what comes before its "ok". The time starts again for as long as an axis moves.
  std::vector<std::string> command(const std::string& line, double extra_s = 0) {
    constexpr size_t kMostLines = 1000;
    send(line);
    std::vector<std::string> lines;
    Deadline deadline(rig_.timeout_s + extra_s), poll(kPollS);
    for (std::vector<double> seen = machine_; !deadline.passed() && lines.size() < kMostLines;) {
      if (interrupted() && line == "$H") port_->write(kSoftReset);  // homing ignores a hold
      if (interrupted()) halt();
      if (poll.passed()) {
        port_->write("?");
        poll = Deadline(kPollS);
      }
      const auto answer = next_line(std::min(poll.left_s(), 0.05));
      if (std::exchange(seen, machine_) != machine_) deadline = Deadline(rig_.timeout_s + extra_s);
      if (!answer || answer->starts_with('<')) continue;
      if (*answer == "ok") return lines;
      if (answer->starts_with("error")) {
        throw Error(
            "{}: the controller refused \"{}\" with {}. Check gantry.axes and gantry.home against its settings.",
            rig_.port, line, *answer);
      }
      lines.push_back(*answer);
    }
    throw PositionLost("{}: the controller did not answer \"{}\".", rig_.port, line);
  }

  /// With $10=0 the offset that gives the machine's position comes in only one status in thirty.
  void await_idle() {
    for (const Deadline deadline(rig_.timeout_s); !deadline.passed();) {
      port_->write("?");
      for (const Deadline poll(kPollS); const auto line = next_line(poll.left_s());) {
        if (line->starts_with('<') && state_ == "Idle" && located_) return;
      }
      if (interrupted()) halt();
      if (state_.starts_with("Alarm")) break;
    }
    throw PositionLost("{}: the controller is not idle (it last said {}).", rig_.port, state_);
  }

  /// Brakes, and only then resets to empty the queue, so that the position survives.
  void halt() {
    port_->write("!");
    for (const Deadline deadline(rig_.timeout_s); !deadline.passed();) {
      port_->read_line(kPollS);
      if (probe() && !moving()) break;
    }
    port_->write(kSoftReset);
    stop_if_interrupted();
  }

  GantryRig rig_;
  std::optional<SerialPort> port_;
  std::map<int, double> settings_;
  std::string state_;
  std::vector<double> machine_, work_offset_;
  bool located_ = false;
};

}  // namespace

std::unique_ptr<Gantry> make_grbl_gantry(const GantryRig& rig) { return std::make_unique<GrblGantry>(rig); }

}  // namespace milkink::capture
