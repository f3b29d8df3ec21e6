#pragma once

// The man page and the shells' completions, made from the commands' own descriptions so that they cannot drift.

#include "cli/command.h"

namespace milkink {

std::string man_page(const std::vector<Command>& commands);
std::string bash_completion(const std::vector<Command>& commands);
std::string zsh_completion(const std::vector<Command>& commands);

/// The command's own options, then those that every command has. Only their descriptions are of use.
std::vector<Option> described_options(const Command& command);

inline bool is_positional(const Option& option) { return !option.name.starts_with('-'); }
inline bool is_flag(const Option& option) { return std::holds_alternative<bool*>(option.value); }
inline bool takes_many(const Option& option) { return std::holds_alternative<std::vector<fs::path>*>(option.value); }
inline bool takes_path(const Option& option) {
  return takes_many(option) || std::holds_alternative<fs::path*>(option.value);
}

/// What stands for the option's value, such as "PATH", "WxH" or "milk|ink".
std::string value_name(const Option& option);

}  // namespace milkink
