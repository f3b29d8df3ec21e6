#pragma once

#include <mutex>
#include <string>

namespace milkink {

/// One line on standard error, with the time left, while that is a terminal. Any thread may advance it.
class Progress {
 public:
  /// With a `unit`, such as "frames", the line also counts them. `done` is what an earlier run had finished.
  Progress(std::string label, double total, std::string unit = "", double done = 0);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void advance(double amount = 1);

 private:
  std::mutex mutex_;
  std::string label_, unit_;
  double total_, first_, done_, started_s_, shown_s_ = 0;
};

/// A line for the user on standard error, clear of any progress line.
void note(const std::string& text);

/// Such as "42 s", "3 min 05 s" or "1 h 20 min".
std::string format_duration(double seconds);

}  // namespace milkink
