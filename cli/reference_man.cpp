#include <fmt/format.h>

#include "cli/reference.h"
#include "core/base/text.h"

namespace milkink {
namespace {

/// Text that roff prints as it is, at the start of a line too.
std::string roff(std::string_view text) {
  std::string out = "\\&";
  for (const char letter : text) {
    out += letter == '\\'   ? "\\e"
           : letter == '-'  ? "\\-"
           : letter == '\'' ? "\\(aq"
           : letter == '\n' ? "\n.br\n\\&"
                            : std::string(1, letter);
  }
  return out;
}

std::string spelling(const Option& option) {
  const char* more = takes_many(option) ? "..." : "";
  if (is_positional(option))
    return fmt::format("\\fI{}\\fR{}", roff(option.choices.empty() ? option.name : value_name(option)), more);
  const std::string names =
      fmt::format("\\fB{}\\fR", roff(fmt::format("{}", fmt::join(split(option.name, ','), ", "))));
  return is_flag(option) ? names : fmt::format("{} \\fI{}\\fR{}", names, roff(value_name(option)), more);
}

std::string default_of(const Option& option) {
  return std::visit(
      []<class T>(const T* value) -> std::string {
        if constexpr (std::is_same_v<T, int> || std::is_same_v<T, double> || std::is_same_v<T, std::string>) {
          if (*value != T()) return fmt::format(" (default: {})", *value);
        }
        return "";
      },
      option.value);
}

std::string list_options(const std::vector<Option>& options) {
  std::string text;
  for (const Option& option : options)
    text += fmt::format(".TP\n{}\n{}\n", spelling(option), roff(option.help + default_of(option)));
  return text;
}

std::string describe(const std::vector<Command>& commands, const std::string& parent) {
  std::string text;
  for (const Command& command : commands) {
    const std::string name = parent + " " + command.name;
    if (!command.subcommands.empty()) {
      text += describe(command.subcommands, name);
      continue;
    }
    text += fmt::format(".SS {0}\n{1}.\n.PP\n\\fB{0}\\fR", roff(name), roff(command.about));
    for (Option option : command.options) {
      option.name = option.name.substr(0, option.name.find(','));
      if (option.required) text += " " + spelling(option);
      if (!option.required && is_positional(option)) text += " [" + spelling(option) + "]";
    }
    text += fmt::format(" [\\fIOPTION\\fR...]\n{}.PP\nExample:\n.RS\n{}\n.RE\n", list_options(command.options),
                        roff(command.example));
  }
  return text;
}

}  // namespace

std::string man_page(const std::vector<Command>& commands) {
  return fmt::format(R"(.TH MILKINK 1 "" "milkink {}" "User Commands"
.nh
.ad l
.SH NAME
milkink \- measured digital materials from photographs of glass vessels
.SH SYNOPSIS
\fBmilkink\fR \fICOMMAND\fR [\fIARGUMENT\fR...]
.br
\fBmilkink \-\-version\fR
.SH DESCRIPTION
A glass vessel is photographed on a turntable, filled with milk and then with black ink.
milkink unwraps both passes into maps of what the glass scatters, transmits and reflects, and shows them on a model
of the vessel.
Start with \fBmilkink demo\fR.
.SH OPTIONS
Every command takes these.
{}.SH COMMANDS
{}.SH EXIT STATUS
0 when the work is done, 1 when it failed, and 2 for a wrong call.
.SH SEE ALSO
The guides to shooting, building and rendering are installed in \fIshare/doc/milkink\fR.
)",
                     MILKINK_VERSION, list_options(described_options({})), describe(commands, "milkink"));
}

}  // namespace milkink
