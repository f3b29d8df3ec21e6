#pragma once

#include <optional>
#include <string>

#include "capture/drivers/descriptor.h"
#include "capture/rig.h"

// What the serial drivers share.

namespace milkink::capture {

/// For homing, and for a move that another run left going.
constexpr double kLongestMoveS = 300;
/// Ahead of one "ok".
constexpr size_t kMostReplyLines = 1000;

PositionLost no_answer(const GantryRig& rig, std::string_view firmware);
Error no_such_axis(const GantryRig& rig, Axis axis);

/// Lines of text over a serial port, at any baud rate. Throws `PositionLost` when the port is not there or goes away.
class SerialPort {
 public:
  /// Refuses a port that another capture has open.
  SerialPort(fs::path path, int baud);

  void write(std::string_view bytes);
  /// The next line that is not empty, or nothing in that time.
  std::optional<std::string> read_line(double timeout_s);
  /// Drops what comes until the port has been silent for that long, or for `most_s` at most.
  void skip_until_silent(double silence_s, double most_s);

 private:
  fs::path path_;
  Descriptor port_;
  std::string unread_;
};

}  // namespace milkink::capture
