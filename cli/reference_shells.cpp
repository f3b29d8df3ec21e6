#include <fmt/format.h>

#include "cli/reference.h"
#include "core/base/text.h"

namespace milkink {
namespace {

/// One word of either shell.
std::string shell_word(std::string_view text) { return fmt::format("'{}'", fmt::join(split(text, '\''), R"('\'')")); }

/// Text inside a specification of zsh's _arguments or _describe.
std::string zsh_text(std::string_view text) {
  std::string out;
  for (const char letter : text) {
    if (std::string_view("\\[]:$`").find(letter) != std::string_view::npos) out += '\\';
    out += letter;
  }
  return out;
}

/// The cases of the script below, for "COMMAND,PREVIOUS WORD".
std::string bash_cases(const Command& command, const std::string& path) {
  std::string cases;
  std::vector<std::string> words, flags;
  for (const Command& subcommand : command.subcommands) {
    words.push_back(subcommand.name);
    cases += bash_cases(subcommand, path + " " + subcommand.name);
  }
  bool files = false;
  for (const Option& option : command.subcommands.empty() ? described_options(command) : command.options) {
    if (is_positional(option)) {
      words.insert(words.end(), option.choices.begin(), option.choices.end());
      files = files || takes_path(option);
      continue;
    }
    for (const std::string_view name : split(option.name, ',')) {
      flags.emplace_back(name);
      if (is_flag(option)) continue;
      cases += fmt::format(
          "    '{},{}') {} ;;\n", path, name,
          takes_path(option) ? "files=1" : "words=" + shell_word(fmt::format("{}", fmt::join(option.choices, " "))));
    }
  }
  return cases + fmt::format("    '{},'*) words='{}' flags='{}'{} ;;\n", path, fmt::join(words, " "),
                             fmt::join(flags, " "), files ? " files=1" : "");
}

/// Each path of commands that a word can extend.
std::vector<std::string> bash_paths(const Command& command, const std::string& path) {
  std::vector<std::string> paths;
  for (const Command& subcommand : command.subcommands) {
    paths.push_back(shell_word(path + " " + subcommand.name));
    for (const std::string& deeper : bash_paths(subcommand, path + " " + subcommand.name)) paths.push_back(deeper);
  }
  return paths;
}

std::string zsh_specifications(const Option& option) {
  const std::string action = takes_path(option)       ? "_files"
                             : option.choices.empty() ? " "
                                                      : fmt::format("({})", fmt::join(option.choices, " "));
  if (is_positional(option)) {
    return " \\\n    " + shell_word(fmt::format("{}:{}:{}",
                                                takes_many(option) ? "*"
                                                : option.required  ? ""
                                                                   : ":",
                                                zsh_text(option.help), action));
  }
  std::string text;
  const auto names = split(option.name, ',');
  for (const std::string_view name : names) {
    const char* joint = is_flag(option) ? "" : name.starts_with("--") ? "=" : "+";
    const std::string value = is_flag(option) ? "" : fmt::format(":{}:{}", value_name(option), action);
    const std::string repeats = takes_many(option) ? "*" : fmt::format("({})", fmt::join(names, " "));
    text += " \\\n    " + shell_word(fmt::format("{}{}{}[{}]{}", repeats, name, joint, zsh_text(option.help), value));
  }
  return text;
}

std::string zsh_functions(const Command& command, const std::string& function) {
  std::string inner, arguments, choices;
  for (const Option& option : command.subcommands.empty() ? described_options(command) : command.options)
    arguments += zsh_specifications(option);
  if (command.subcommands.empty()) return fmt::format("{}() {{\n  _arguments -S{}\n}}\n\n", function, arguments);
  for (const Command& subcommand : command.subcommands) {
    inner += zsh_functions(subcommand, function + "_" + subcommand.name);
    choices += "\n    " + shell_word(subcommand.name + ":" + subcommand.about);
  }
  return inner + fmt::format(R"({0}() {{
  local curcontext=$curcontext state line
  local -a choices=({1}
  )
  _arguments -C{2} ':command:->command' '*::argument:->argument' && return
  case $state in
    command) _describe command choices ;;
    argument) (($+functions[{0}_$words[1]])) && {0}_$words[1] ;;
  esac
}}

)",
                             function, choices, arguments);
}

Command root_of(const std::vector<Command>& commands) {
  static bool unused = false;
  return {.options = {{"--help", &unused, "List the commands"}, {"--version", &unused, "Print the version"}},
          .subcommands = commands};
}

}  // namespace

std::string bash_completion(const std::vector<Command>& commands) {
  const Command root = root_of(commands);
  return fmt::format(R"script(# shellcheck shell=bash
_milkink() {{
  local current=$2 previous=$3 command=milkink word words='' flags='' files=''
  # Bash splits --option=value into three words.
  [[ $previous == = ]] && previous=${{COMP_WORDS[COMP_CWORD - 2]}}
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case "$command $word" in {}) command+=" $word" ;; esac
  done
  case "$command,$previous" in
{}  esac
  if [[ $current == -* || -z $words$files ]]; then words+=" $flags" files=''; fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
  if [[ -n $files ]]; then compopt -o default; fi
}}
complete -F _milkink milkink
)script",
                     fmt::join(bash_paths(root, "milkink"), " | "), bash_cases(root, "milkink"));
}

std::string zsh_completion(const std::vector<Command>& commands) {
  // As a file on fpath it is run to complete, and with `source` it is only read.
  return "#compdef milkink\n\n" + zsh_functions(root_of(commands), "_milkink") +
         "if [[ $funcstack[1] == _milkink ]]; then _milkink \"$@\"; else compdef _milkink milkink; fi\n";
}

}  // namespace milkink
