#include "cli/reference.h"

#include <fmt/format.h>

#include "core/base/text.h"

namespace milkink {
namespace {

Summary printed(const std::string& text) { return Summary().set("text", text).say("{}", trim(text)); }

}  // namespace

std::vector<Option> described_options(const Command& command) {
  static CommonOptions unused;
  static bool help = false;
  std::vector<Option> options = command.options;
  for (const Option& option : common_options(unused)) options.push_back(option);
  options.push_back({"-h,--help", &help, "Print help with an example"});
  return options;
}

std::string value_name(const Option& option) {
  if (!option.choices.empty()) return fmt::format("{}", fmt::join(option.choices, "|"));
  if (takes_path(option)) return "PATH";
  if (std::holds_alternative<std::optional<ivec2>*>(option.value)) return "WxH";
  return std::holds_alternative<std::string*>(option.value) ? "TEXT" : "NUMBER";
}

Command completion_command() {
  const auto shell = std::make_shared<std::string>();
  return {
      "completion",
      "Print the script that completes milkink's commands in a shell",
      "source <(milkink completion bash)",
      {{.name = "SHELL", .value = shell.get(), .help = "Which shell", .required = true, .choices = {"bash", "zsh"}}},
      [shell] { return printed((*shell == "bash" ? bash_completion : zsh_completion)(all_commands())); }};
}

Command manual_command() {
  return {"manual", "Print the man page", "milkink manual | man -l -", {}, [] {
            return printed(man_page(all_commands()));
          }};
}

}  // namespace milkink
