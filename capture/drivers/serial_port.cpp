#include "capture/drivers/serial_port.h"

// The kernel's termios2 takes any baud rate, such as Marlin's 250000. It cannot be included beside <termios.h>.
#include <asm/termbits.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/ioctl.h>

#include <array>
#include <cstring>

#include "capture/waiting.h"
#include "core/base/text.h"

namespace milkink::capture {

PositionLost no_answer(const GantryRig& rig, std::string_view firmware) {
  return PositionLost("{}: no {} answers at {} baud. Check the power, gantry.baud and gantry.driver.", rig.port,
                      firmware, rig.baud);
}

Error no_such_axis(const GantryRig& rig, Axis axis) {
  return Error("{}: the controller has no {} axis. Check gantry.axes.{}.letter.", rig.port, rig.axes.at(axis).letter,
               axis_name(axis));
}

SerialPort::SerialPort(fs::path path, int baud)
    : path_(std::move(path)), port_(open(path_.c_str(), O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC)) {
  if (port_ < 0) {
    throw PositionLost("{}: cannot be opened ({}). {}", path_, std::strerror(errno),
                       errno == EACCES ? "Join the dialout group, and log in again."
                                       : "Check the cable, and look for the port in /dev/serial/by-id.");
  }
  if (flock(port_, LOCK_EX | LOCK_NB) != 0) {
    throw Error("{}: another capture or program is using this port. Let it finish, or close it.", path_);
  }
  termios2 settings{};
  if (ioctl(port_, TCGETS2, &settings) != 0) throw Error("{}: is not a serial port. Check gantry.port.", path_);
  // Raw, 8N1. Without HUPCL, DTR stays up when we close, so that opening the port again does not reset an Arduino.
  settings.c_iflag = settings.c_oflag = settings.c_lflag = 0;
  settings.c_cflag = CS8 | CREAD | CLOCAL | BOTHER;
  settings.c_ispeed = settings.c_ospeed = baud;
  settings.c_cc[VMIN] = 1;
  settings.c_cc[VTIME] = 0;
  if (ioctl(port_, TCSETS2, &settings) != 0) throw Error("{}: cannot run at {} baud. Check gantry.baud.", path_, baud);
}

void SerialPort::write(std::string_view bytes) {
  // We wait for each line's answer, so the port's buffer always has room while anything is listening.
  // A terminal refuses a write while a signal such as Ctrl-C is pending, so that one is tried again.
  if (TEMP_FAILURE_RETRY(::write(port_, bytes.data(), bytes.size())) != std::ssize(bytes)) {
    throw PositionLost("{}: the controller has gone. Check its cable and power.", path_);
  }
}

std::optional<std::string> SerialPort::read_line(double timeout_s) {
  constexpr size_t kLongestLine = 4096;
  const Deadline deadline(timeout_s);
  // The last look comes after the deadline, since we may have been the slow one.
  for (bool late = false;;) {
    for (size_t end = 0; (end = unread_.find('\n')) != std::string::npos;) {
      const std::string line(trim(std::string_view(unread_).substr(0, end)));
      unread_.erase(0, end + 1);
      if (!line.empty()) return line;
    }
    if (unread_.size() > kLongestLine) unread_.clear();  // noise, as from a wrong baud rate
    if (std::exchange(late, deadline.passed())) return {};
    if (!readable_within(port_, deadline.left_s())) continue;
    std::array<char, 512> bytes{};
    const ssize_t count = TEMP_FAILURE_RETRY(read(port_, bytes.data(), bytes.size()));
    if (count < 0 && errno == EAGAIN) continue;
    if (count <= 0) throw PositionLost("{}: the controller has gone. Check its cable and power.", path_);
    unread_.append(bytes.data(), count);
  }
}

void SerialPort::skip_until_silent(double silence_s, double most_s) {
  for (const Deadline deadline(most_s); read_line(silence_s) && !deadline.passed();) stop_if_interrupted();
}

}  // namespace milkink::capture
