#include "tests/support/fakes/fake_controller.h"

#include <fcntl.h>
#include <termios.h>

#include <algorithm>
#include <cmath>

#include "capture/waiting.h"
#include "core/base/process.h"
#include "core/base/text.h"

namespace milkink::fakes {
namespace {

constexpr std::string_view kLetters = "XYZ";
constexpr double kWorkOffset = 12.5;

/// The number of a word such as X1.5, if it is written in plain decimals.
std::optional<double> word(const std::string& line, char letter) {
  for (const std::string_view part : split(line, ' ')) {
    if (part.size() < 2 || part[0] != letter || part.find_first_not_of("-.0123456789", 1) != part.npos) continue;
    return std::atof(std::string(part.substr(1)).c_str());
  }
  return {};
}

}  // namespace

FakeController::FakeController(Firmware firmware, Mechanism& mechanism, fs::path port, std::optional<double> move_s)
    : firmware_(firmware), mechanism_(mechanism), port_(std::move(port)), move_s_(move_s) {
  plug_in();
  if (firmware == Firmware::kGrbl) say("error:7");  // a blank EEPROM
  greet();
  thread_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
}

void FakeController::plug_in() {
  master_ = capture::Descriptor(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK));
  std::array<char, 64> name{};
  if (master_ < 0 || unlockpt(master_) != 0 || ptsname_r(master_, name.data(), name.size()) != 0) {
    throw Error("A pty cannot be made.");
  }
  slave_ = capture::Descriptor(open(name.data(), O_RDWR | O_NOCTTY | O_CLOEXEC));
  termios settings{};
  tcgetattr(slave_, &settings);
  cfmakeraw(&settings);
  tcsetattr(slave_, TCSANOW, &settings);
  fs::create_symlink(name.data(), port_);
}

void FakeController::inject(ControllerFault fault) {
  during_next_move([this, fault] { strike(fault); });
}

void FakeController::during_next_move(std::function<void()> action) {
  const std::lock_guard lock(mutex_);
  mishaps_.push_back(std::move(action));
}

std::vector<std::string> FakeController::lines(const std::string& start) {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> found = lines_;
  std::erase_if(found, [&](const std::string& line) { return !line.starts_with(start); });
  return found;
}

std::vector<std::string> FakeController::bad_lines() {
  const std::lock_guard lock(mutex_);
  return bad_lines_;
}

void FakeController::say(const std::string& line) {
  const std::string text = line + (marlin() ? "\n" : "\r\n");
  [[maybe_unused]] const ssize_t lost_if_nobody_reads = TEMP_FAILURE_RETRY(write(master_, text.data(), text.size()));
}

void FakeController::greet() {
  if (firmware_ == Firmware::kGrbl) say("\r\nGrbl 1.1h ['$' for help]");
  if (firmware_ == Firmware::kGrblHal) say("\r\nGrblHAL 1.1f ['$' or '$HELP' for help]");
  if (marlin()) say("start");
}

void FakeController::serve(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    std::array<char, 256> bytes{};
    const bool readable = capture::readable_within(master_, waiting_ ? 0.001 : 0.02);
    const ssize_t count = readable ? read(master_, bytes.data(), bytes.size()) : 0;
    const std::lock_guard lock(mutex_);
    for (ssize_t i = 0; i < count; ++i) take_byte(bytes[i]);
    while (!held_ && (waiting_ || !unread_.empty())) {
      if (waiting_ && mechanism_.moving()) break;
      if (std::exchange(waiting_, false)) {
        say("ok");
        continue;
      }
      const std::string line = unread_.front();
      unread_.pop_front();
      lines_.push_back(line);
      marlin() ? run_marlin(line) : run_grbl(line);
    }
    if (waiting_ && marlin() && process_age_s() > busy_said_s_ + 2) {
      say("echo:busy: processing");
      busy_said_s_ = process_age_s();
    }
  }
}

void FakeController::take_byte(char byte) {
  if (!marlin() && byte == '\x18') return soft_reset();
  if (deaf_) return;
  if (!marlin() && byte == '?') return report_status();
  if (!marlin() && byte == '!') {
    held_ = !alarm_;
    braking_ = mechanism_.moving();
    return mechanism_.stop();
  }
  if (byte == '\n' || byte == '\r') return unread_.push_back(std::exchange(partial_, ""));
  partial_ += byte;
}

void FakeController::soft_reset() {
  if (std::exchange(braking_, false) || mechanism_.moving()) {
    mechanism_.stop();
    mechanism_.slip(0.7);
    alarm_ = true;
    say("ALARM:3");
    say("ok");
  }
  unread_.clear();
  partial_.clear();
  waiting_ = deaf_ = held_ = error_stuck_ = false;
  statuses_ = 0;
  greet();
  if (alarm_) say("[MSG:'$H'|'$X' to unlock]");
}

void FakeController::strike(ControllerFault fault) {
  if (fault == ControllerFault::kSoftReset && !marlin()) {
    mechanism_.queue(0, mechanism_.planned_count(0) + 1, 1);
    return soft_reset();
  }
  if (fault == ControllerFault::kLimitSwitch) {
    const long planned = mechanism_.planned_count(0);
    mechanism_.stop();
    mechanism_.slip(-0.4);
    alarm_ = deaf_ = !marlin();
    if (!marlin()) return say("ALARM:1\r\n[MSG:Reset to continue]");
    dropped_steps_[0] += planned - mechanism_.count(0);
    return say("echo:endstops hit:  X:0.00");
  }
  mechanism_.zero_counts();
  mechanism_.slip(0.2);  // a motor with no power falls to a full step
  logical_ = {};
  dropped_steps_ = {};
  if (fault == ControllerFault::kUnplug) {
    fs::remove(port_);
    master_ = capture::Descriptor();
    slave_ = capture::Descriptor();
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    plug_in();
  }
  soft_reset();
}

void FakeController::start_move(const std::string& line) {
  const auto feed = word(line, 'F');
  bool moved = false;
  for (int axis = 0; axis < Mechanism::kAxes && feed; ++axis) {
    const auto target = word(line, kLetters[axis]);
    if (!target) continue;
    moved = true;
    const bool offset = firmware_ == Firmware::kGrblHal && !line.starts_with("G53");
    logical_[axis] = *target + (offset ? kWorkOffset : 0);
    const long to = std::lround(logical_[axis] * mechanism_.steps_per_deg()) - dropped_steps_[axis];
    const auto steps = static_cast<double>(std::abs(to - mechanism_.planned_count(axis)));
    if (marlin() && steps < 6) continue;
    mechanism_.queue(axis, to, move_s_.value_or(steps / mechanism_.steps_per_deg() / *feed * 60));
  }
  if (!moved) {
    bad_lines_.push_back(line);
    error_stuck_ = firmware_ == Firmware::kGrblHal;
    return say(marlin() ? "ok" : "error:22");
  }
  say("ok");
  just_queued_ = true;
  if (mishaps_.empty()) return;
  mishaps_.front()();
  mishaps_.pop_front();
}

// A homed axis seldom reads 0: GRBL's machine space is negative, and Marlin takes X_MIN_POS.
void FakeController::home() {
  constexpr long kHomeSteps = -400;
  mechanism_.home(kHomeSteps);
  logical_.fill(kHomeSteps / mechanism_.steps_per_deg());
  dropped_steps_ = {};
}

void FakeController::report_status() {
  const bool hal = firmware_ == Firmware::kGrblHal;
  const bool running = !std::exchange(just_queued_, false) && mechanism_.moving();
  const char* state = running ? "Run" : "Idle";
  if (held_) state = std::exchange(braking_, false) ? "Hold:1" : "Hold:0";
  std::string status = fmt::format("<{}|{}:", alarm_ ? "Alarm" : state, hal ? "WPos" : "MPos");
  for (int axis = 0; axis < Mechanism::kAxes; ++axis) {
    const double at = static_cast<double>(mechanism_.count(axis)) / mechanism_.steps_per_deg();
    status += fmt::format("{}{:.3f}", axis > 0 ? "," : "", at - (hal ? kWorkOffset : 0));
  }
  status += hal ? ",0.000|FS:0,0" : "|FS:0,0";
  if (hal && statuses_++ % 10 == 2) status += fmt::format("|WCO:{0:.3f},{0:.3f},{0:.3f},0.000", kWorkOffset);
  say(status + ">");
}

void FakeController::run_grbl(const std::string& line) {
  if (line.empty() || line.starts_with('$')) error_stuck_ = false;
  if (line == "$I") say("[VER:1.1h.20190825:]");
  if (line == "$$") {
    say(fmt::format("$1={1}\r\n$13=0\r\n$100={0:.3f}\r\n$101={0:.3f}\r\n$102={0:.3f}\r\n$120=500.000",
                    mechanism_.steps_per_deg(), firmware_ == Firmware::kGrblHal ? 25 : 255));
  }
  if (line == "$H") home();
  if (line == "$H" || line == "$X") alarm_ = false;
  if (line.empty() || line.starts_with('$')) return say("ok");
  if (alarm_ || error_stuck_) return say("error:9");
  if (line.starts_with("G1 ") || line.starts_with("G53 G1 ")) return start_move(line);
  waiting_ = line.starts_with("G4 P");
  if (waiting_) return;
  if (line == "G21 G90 G94") return say("ok");
  bad_lines_.push_back(line);
  error_stuck_ = firmware_ == Firmware::kGrblHal;
  say("error:20");
}

void FakeController::run_marlin(const std::string& line) {
  if (line.empty()) return;
  if (line.starts_with("G1 ")) return start_move(line);
  busy_said_s_ = process_age_s();
  waiting_ = line == "M400";
  if (waiting_) return;
  const std::string code = line.substr(0, line.find(' '));
  const std::array quiet = {"G21", "G90", "M84", "M211", "M220", "M204", "M205"};
  if (code == "M115") {
    say("FIRMWARE_NAME:Marlin 2.0.9 PROTOCOL_VERSION:1.0\nCap:EEPROM:0");
  } else if (code == "M92") {
    say(fmt::format("echo: M92 X{0:.2f} Y{0:.2f} Z{0:.2f} E500.00", mechanism_.steps_per_deg()));
  } else if (code == "M114") {
    say(fmt::format("X:{:.2f} Y:{:.2f} Z:{:.2f} E:0.00 Count X:{} Y:{} Z:{}", logical_[0], logical_[1], logical_[2],
                    mechanism_.count(0), mechanism_.count(1), mechanism_.count(2)));
  } else if (code == "M420") {
    say("echo:Unknown command: \"M420 S0\"");  // it is built without bed levelling
  } else if (code == "G28") {
    home();
  } else if (std::find(quiet.begin(), quiet.end(), code) == quiet.end()) {
    bad_lines_.push_back(line);
    say(fmt::format("echo:Unknown command: \"{}\"", line));
  }
  say("ok");
}

}  // namespace milkink::fakes
