#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/base/error.h"

namespace milkink {

/// A new empty folder that is deleted with this object.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  const fs::path& path() const { return path_; }
  fs::path operator/(const fs::path& name) const { return path_ / name; }

 private:
  fs::path path_;
};

fs::path source_dir();
/// The built `milkink`. A test program that runs it needs `add_dependencies(NAME_tests milkink)`.
fs::path milkink_program();
/// A path under ../shared/data, which may be absent: see SKIP_WITHOUT_SHARED_DATA.
fs::path shared_data(const fs::path& name = "");

struct Outcome {
  int status = 0;  // the exit status, or 128 plus the signal
  std::string out, err;
};

/// Runs a program, found on PATH, to its end with no standard input.
Outcome run_program(const std::vector<std::string>& words);
Outcome run_milkink(std::vector<std::string> arguments);

/// The text of the `Error` that the action throws, or an empty string.
std::string error_of(const std::function<void()>& action);

}  // namespace milkink

#define SKIP_WITHOUT_SHARED_DATA() \
  if (!std::filesystem::exists(milkink::shared_data())) GTEST_SKIP() << "../shared/data is absent"
