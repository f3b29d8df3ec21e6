#pragma once

#include <functional>
#include <string>

#include "core/base/error.h"

namespace milkink::capture {

/// Throws after Ctrl-C.
void stop_if_interrupted();

/// Sleeps, unless Ctrl-C comes.
void pause_for(double seconds);

class Deadline {
 public:
  explicit Deadline(double seconds);
  double left_s() const;
  bool passed() const { return left_s() <= 0; }

 private:
  double at_s_;
};

/// Whether the descriptor has something to read, or has closed, within that time.
bool readable_within(int descriptor, double seconds);

/// Puts the question to the operator, and returns the line that they then type.
/// `meanwhile` runs a few times a second.
std::string ask(const std::string& question, const std::function<void()>& meanwhile = {});

}  // namespace milkink::capture
