#pragma once

#include <functional>
#include <optional>
#include <thread>
#include <vector>

#include "capture/drivers/descriptor.h"
#include "core/base/error.h"
#include "tests/support/fakes/mechanism.h"

namespace milkink::fakes {

enum class Firmware {
  kGrbl,
  kGrblHal,  // its errors stick; it has four axes; it reports WPos under a G54 offset, with WCO now and then
  kFluidNc,  // it never greets
  kMarlin,
};

enum class ControllerFault {
  kChipReset,    // the counts become zero while the table stays put
  kSoftReset,    // in motion, so with ALARM:3 and lost steps
  kLimitSwitch,  // GRBL raises an alarm; Marlin drops the move and says so
  kUnplug,       // the port goes, and comes back after a chip reset
};

/// A motion controller on a pty, with the habits of the real firmware. One unit is a degree.
class FakeController {
 public:
  /// With `move_s`, every move takes that long whatever its feed.
  FakeController(Firmware firmware, Mechanism& mechanism, fs::path port, std::optional<double> move_s);

  /// It strikes during the next move.
  void inject(ControllerFault fault);
  /// It runs once the next move has begun, before the controller reads on.
  void during_next_move(std::function<void()> action);
  /// The lines that it has had that start with this.
  std::vector<std::string> lines(const std::string& start = "");
  /// The lines that the real firmware would have refused or misread.
  std::vector<std::string> bad_lines();

 private:
  void plug_in();
  void serve(const std::stop_token& stop);
  void take_byte(char byte);
  void say(const std::string& line);
  void greet();
  void strike(ControllerFault fault);
  void start_move(const std::string& line);
  void home();
  void report_status();
  void soft_reset();
  void run_grbl(const std::string& line);
  void run_marlin(const std::string& line);
  bool marlin() const { return firmware_ == Firmware::kMarlin; }

  Firmware firmware_;
  Mechanism& mechanism_;
  fs::path port_;
  std::optional<double> move_s_;
  capture::Descriptor master_, slave_;

  std::mutex mutex_;
  std::deque<std::function<void()>> mishaps_;
  std::vector<std::string> lines_, bad_lines_;
  std::deque<std::string> unread_;
  std::string partial_;
  std::array<double, Mechanism::kAxes> logical_{};
  std::array<long, Mechanism::kAxes> dropped_steps_{};  // that Marlin's planner believes were made
  bool braking_ = false;                                // until a status has said so
  bool waiting_ = false, alarm_ = false, deaf_ = false, held_ = false, error_stuck_ = false;
  bool just_queued_ = false;  // so that a status still says Idle
  int statuses_ = 0;
  double busy_said_s_ = 0;
  std::jthread thread_;
};

}  // namespace milkink::fakes
