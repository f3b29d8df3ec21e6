// Hands the commands' descriptions to CLI11, runs the one that was chosen, and turns its outcome into an exit status.

#include <malloc.h>

#include <CLI/CLI.hpp>
#include <csignal>

#include "cli/command.h"
#include "core/base/parallel.h"
#include "core/base/progress.h"
#include "core/base/text.h"

namespace milkink {
namespace {

struct Call : CommonOptions {
  const Command* command = nullptr;
  std::vector<Option> common = common_options(*this);
};

ivec2 parse_size(const std::string& text, const Option& option) {
  ivec2 size;
  char by = 0, more = 0;
  const bool read = std::sscanf(text.c_str(), "%9d%c%9d%c", &size.x, &by, &size.y, &more) == 3;
  if (!read || (by != 'x' && by != 'X') || std::min(size.x, size.y) < std::max(1.0, option.least) ||
      std::max(size.x, size.y) > option.most) {
    throw CLI::ValidationError(option.name, fmt::format("write it as WxH, each from {} to {}, not \"{}\"",
                                                        std::max(1.0, option.least), option.most, text));
  }
  return size;
}

CLI::Validator in_range(const Option& option) {
  const auto check = [&option](const std::string& text) {
    char* end = nullptr;
    const double value = std::strtod(text.c_str(), &end);
    const bool fits = !text.empty() && *end == '\0' && value >= option.least && value <= option.most;
    return fits ? "" : fmt::format("must be a number from {} to {}, not \"{}\"", option.least, option.most, text);
  };
  return {check, ""};
}

template <class T>
CLI::Option* add_option(CLI::App& app, const Option& option, T& value) {
  if constexpr (std::is_same_v<T, bool>) {
    return app.add_flag(option.name, value, option.help);
  } else if constexpr (std::is_same_v<T, std::optional<ivec2>>) {
    const auto store = [&](const std::string& text) { value = parse_size(text, option); };
    return app.add_option_function<std::string>(option.name, store, option.help)->type_name("WxH");
  } else if constexpr (std::is_same_v<T, fs::path>) {
    const auto store = [&](const std::string& text) { value = text; };
    return app.add_option_function<std::string>(option.name, store, option.help)->type_name("PATH");
  } else if constexpr (std::is_same_v<T, std::vector<fs::path>>) {
    const auto store = [&](const std::vector<std::string>& texts) { value.assign(texts.begin(), texts.end()); };
    return app.add_option_function<std::vector<std::string>>(option.name, store, option.help)->type_name("PATH");
  } else if constexpr (std::is_same_v<T, std::string>) {
    CLI::Option* added = app.add_option(option.name, value, option.help)->capture_default_str();
    return option.choices.empty() ? added : added->transform(CLI::IsMember(option.choices, CLI::ignore_case));
  } else {
    CLI::Option* added = app.add_option(option.name, value, option.help)->check(in_range(option));
    if constexpr (std::is_arithmetic_v<T>) added->capture_default_str();
    return added;
  }
}

void add_options(CLI::App& app, const std::vector<Option>& options) {
  for (const Option& option : options) {
    std::visit([&](auto* value) { add_option(app, option, *value)->required(option.required); }, option.value);
  }
}

void add_commands(CLI::App& parent, const std::vector<Command>& commands, Call& call) {
  parent.require_subcommand(1);
  for (const Command& command : commands) {
    CLI::App& app = *parent.add_subcommand(command.name, command.about);
    app.footer("Example:\n  " + command.example);
    if (!command.subcommands.empty()) {
      add_commands(app, command.subcommands, call);
      continue;
    }
    add_options(app, command.options);
    add_options(app, call.common);
    app.callback([&] { call.command = &command; });
  }
}

int fail(const Call& call, const std::string& message, int status) {
  note(message);
  if (call.json) std::fputs(Summary().set("error", message).json().c_str(), stdout);
  return status;
}

std::string no_such_command(const CLI::App& app, const std::vector<Command>& commands, const std::string& word) {
  std::vector<std::string> names(commands.size());
  std::transform(commands.begin(), commands.end(), names.begin(), [](const Command& command) { return command.name; });
  const std::string nearest = word.empty() ? "" : nearest_word(word, names);
  return nearest.empty() ? app.help() : fmt::format("There is no command \"{}\". Did you mean {}?", word, nearest);
}

int run(int argc, char** argv) {
  const std::vector<Command> commands = all_commands();
  CLI::App app("Turns photographs of a glass vessel into a measured digital material.", "milkink");
  app.set_version_flag("--version", "milkink " MILKINK_VERSION);
  app.footer("Start with:\n  milkink demo");
  Call call;
  add_commands(app, commands, call);
  try {
    app.parse(argc, argv);
    set_thread_count(call.threads.value_or(0));
    const Summary summary = call.command->run();
    std::fputs((call.json ? summary.json() : summary.text()).c_str(), stdout);
    return summary.failed ? 1 : 0;
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0 && app.get_subcommands().empty())
      return fail(call, no_such_command(app, commands, argc > 1 ? argv[1] : ""), 2);
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const UsageError& error) {
    return fail(call, error.what(), 2);
  } catch (const std::bad_alloc&) {
    return fail(call, "There is not enough memory. Ask for a smaller size, or fewer --threads.", 1);
  } catch (const std::exception& error) {
    return fail(call, error.what(), 1);
  }
}

}  // namespace
}  // namespace milkink

int main(int argc, char** argv) {
  // A closed socket or pipe must be an error that we can report or recover from.
  std::signal(SIGPIPE, SIG_IGN);
  // Frames of tens of megabytes come and go. Keeping their memory saves the kernel clearing it again for each.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  return milkink::run(argc, argv);
}
