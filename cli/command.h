#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "cli/summary.h"
#include "core/base/error.h"
#include "core/base/math.h"

namespace milkink {

/// A flag, an option or a positional argument. Commands describe them as data, so that only one file includes CLI11.
struct Option {
  /// "-o,--output" for an option, or a word in capitals, such as "SHOOT", for a positional argument.
  std::string name;
  /// Where the value goes. A bool is a flag, and an ivec2 is written WxH.
  std::variant<bool*, int*, double*, std::string*, fs::path*, std::optional<int>*, std::optional<double>*,
               std::optional<ivec2>*, std::vector<fs::path>*>
      value;
  std::string help;
  bool required = false;
  /// The range of a number, or of each side of a size.
  double least = 0, most = 1e9;
  std::vector<std::string> choices;
};

inline Option choice(const char* name, std::string& value, const char* help, std::vector<std::string> choices) {
  return {.name = name, .value = &value, .help = help, .choices = std::move(choices)};
}

struct CommonOptions {
  bool json = false;
  std::optional<int> threads;
};

/// What every command has, besides --help and its own options.
inline std::vector<Option> common_options(CommonOptions& values) {
  return {{"--json", &values.json, "Print a summary as JSON on standard output"},
          {"--threads", &values.threads, "Threads to use (default: one a core)", false, 1, 4096}};
}

struct Command {
  std::string name, about, example;
  std::vector<Option> options;
  /// Owns the values that `options` point to. Throws `Error` or `UsageError`.
  std::function<Summary()> run;
  std::vector<Command> subcommands;
};

/// Every command, in the order of the help.
std::vector<Command> all_commands();

}  // namespace milkink
