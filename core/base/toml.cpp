#include "core/base/toml.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "core/base/files.h"
#include "core/base/text.h"

namespace milkink {

struct Toml::State {
  std::shared_ptr<const toml::table> document;
  const toml::table* table = nullptr;
  fs::path file;
  std::string prefix;  // such as "camera."
  std::vector<std::string> asked;
  std::map<const toml::table*, std::shared_ptr<State>> children;

  const toml::node* find(std::string_view key) const {
    for (const auto& [name, node] : *table) {
      if (lower_case(name.str()) == key) return &node;
    }
    return nullptr;
  }

  const toml::node* ask(std::string_view key) {
    if (std::find(asked.begin(), asked.end(), key) == asked.end()) asked.emplace_back(key);
    return find(key);
  }

  Toml child(std::string_view key, const toml::table* inner) {
    auto& state = children[inner];
    if (!state) state = std::make_shared<State>(State{document, inner, file, fmt::format("{}{}.", prefix, key)});
    return Toml(state);
  }
};

namespace {

constexpr int kMaxFileMb = 4;
// toml++ bounds nested arrays and inline tables itself, but recurses once for each part of a dotted key.
constexpr long kMaxDotsInLine = 1000;

std::optional<double> finite_number(const toml::node& node) {
  const auto value = node.is_number() ? node.value<double>() : std::nullopt;
  return value && std::isfinite(*value) ? value : std::nullopt;
}

}  // namespace

Toml Toml::read(const fs::path& file) { return parse(read_file(file, kMaxFileMb), file); }

Toml Toml::parse(std::string_view text, const fs::path& file) {
  const auto lines = split(text, '\n');
  for (size_t i = 0; i < lines.size(); ++i) {
    if (std::count(lines[i].begin(), lines[i].end(), '.') > kMaxDotsInLine) {
      throw Error("{}:{}: the line is nested too deeply or too long (over {} dots). Split it.", file, i + 1,
                  kMaxDotsInLine);
    }
  }
  try {
    const auto document = std::make_shared<const toml::table>(toml::parse(text));
    return Toml(std::make_shared<State>(State{document, document.get(), file}));
  } catch (const toml::parse_error& error) {
    throw Error(
        "{}:{}: {}.\nSave it as UTF-8 TOML: key = value, a point in decimals, text in straight quotes, and / in paths.",
        file, error.source().begin.line, error.description());
  }
}

Error Toml::error(std::string_view key, std::string_view problem) const {
  const toml::node* node = state_->find(lower_case(key));
  const auto line = std::max(1U, (node != nullptr ? node : state_->table)->source().begin.line);
  return Error("{}:{}: {}{}: {}", state_->file, line, state_->prefix, key, problem);
}

Error Toml::missing(std::string_view key) const {
  for (const auto& [name, node] : *state_->table) {
    const bool known = std::count(state_->asked.begin(), state_->asked.end(), lower_case(name.str())) > 0;
    if (!known && !nearest_word(name.str(), {std::string(key)}).empty()) {
      return error(name.str(), fmt::format("unknown key. Did you mean {}?", key));
    }
  }
  return error(key, "is missing. Add it.");
}

bool Toml::has(std::string_view key) const { return state_->ask(key) != nullptr; }

bool Toml::is_text(std::string_view key) const { return has(key) && state_->find(key)->is_string(); }

std::optional<double> Toml::number(std::string_view key, double least, double most) const {
  if (!has(key)) return {};
  const auto value = finite_number(*state_->find(key));
  if (!value) throw error(key, "must be a number, with no quotes or unit.");
  if (*value < least || *value > most) {
    throw error(key, fmt::format("is {}, but must be from {} to {}.", *value, least, most));
  }
  return value;
}

std::optional<int> Toml::integer(std::string_view key, int least, int most) const {
  const auto value = number(key, least, most);
  if (!value) return {};
  if (*value != std::floor(*value)) throw error(key, "must be a whole number.");
  return static_cast<int>(*value);
}

std::optional<bool> Toml::boolean(std::string_view key) const {
  if (!has(key)) return {};
  if (!state_->find(key)->is_boolean()) throw error(key, "must be true or false, with no quotes.");
  return state_->find(key)->value<bool>();
}

std::optional<std::string> Toml::text(std::string_view key) const {
  if (!has(key)) return {};
  if (!is_text(key)) throw error(key, "must be text in quotes.");
  return state_->find(key)->value<std::string>();
}

std::optional<int> Toml::choice(std::string_view key, const std::vector<std::string>& choices) const {
  const auto value = text(key);
  if (!value) return {};
  const auto found = std::find(choices.begin(), choices.end(), lower_case(trim(*value)));
  if (found == choices.end()) {
    throw error(key, fmt::format("is \"{}\", but must be one of: {}.", *value, fmt::join(choices, ", ")));
  }
  return static_cast<int>(found - choices.begin());
}

std::optional<fs::path> Toml::path(std::string_view key) const {
  auto value = text(key);
  if (!value) return {};
  std::replace(value->begin(), value->end(), '\\', '/');
  return state_->file.parent_path() / *value;
}

std::optional<std::vector<double>> Toml::numbers(std::string_view key, int count) const {
  if (!has(key)) return {};
  const toml::array* array = state_->find(key)->as_array();
  const auto wrong = [&] {
    return error(
        key, count > 0 ? fmt::format("must be {} numbers in [brackets].", count) : "must be numbers in [brackets].");
  };
  if (array == nullptr || (count > 0 && std::ssize(*array) != count)) throw wrong();
  std::vector<double> values;
  for (const toml::node& element : *array) {
    if (!finite_number(element)) throw wrong();
    values.push_back(*finite_number(element));
  }
  return values;
}

std::optional<dvec3> Toml::triple(std::string_view key, double least, double most) const {
  if (!has(key)) return {};
  if (state_->find(key)->is_number()) return dvec3(*number(key, least, most));
  const std::vector<double> values = *numbers(key, 3);
  for (const double value : values) {
    if (value < least || value > most) {
      throw error(key, fmt::format("has {}, but each must be from {} to {}.", value, least, most));
    }
  }
  return dvec3(values[0], values[1], values[2]);
}

std::optional<std::vector<std::string>> Toml::texts(std::string_view key) const {
  if (!has(key)) return {};
  const toml::array* array = state_->find(key)->as_array();
  if (array == nullptr || !(array->empty() || array->is_homogeneous<std::string>())) {
    throw error(key, "must be quoted texts in [brackets].");
  }
  std::vector<std::string> values;
  for (const toml::node& element : *array) values.push_back(*element.value<std::string>());
  return values;
}

Toml Toml::table(std::string_view key) const {
  if (!has(key)) {
    static const toml::table empty;
    return Toml(
        std::make_shared<State>(State{nullptr, &empty, state_->file, fmt::format("{}{}.", state_->prefix, key)}));
  }
  if (!state_->find(key)->is_table())
    throw error(key, fmt::format("must be one table, headed [{}{}].", state_->prefix, key));
  return state_->child(key, state_->find(key)->as_table());
}

std::vector<Toml> Toml::tables(std::string_view key) const {
  if (!has(key)) return {};
  const toml::node& node = *state_->find(key);
  if (node.is_table()) return {table(key)};
  if (!node.is_array_of_tables())
    throw error(key, fmt::format("must be tables, each headed [[{}{}]].", state_->prefix, key));
  std::vector<Toml> all;
  for (const toml::node& element : *node.as_array()) all.push_back(state_->child(key, element.as_table()));
  return all;
}

std::vector<std::pair<std::string, std::string>> Toml::entries() const {
  std::vector<std::pair<std::string, std::string>> all;
  for (const auto& [name, node] : *state_->table) {
    state_->ask(lower_case(name.str()));
    if (!node.is_value()) throw error(name.str(), "must be one number or text.");
    all.emplace_back(name.str(), node.is_string()    ? *node.value<std::string>()
                                 : node.is_boolean() ? fmt::to_string(*node.value<bool>())
                                                     : fmt::to_string(node.value_or(0.0)));
  }
  return all;
}

void Toml::reject_unknown_keys() const {
  const std::vector<std::string>& known = state_->asked;
  for (const auto& [name, node] : *state_->table) {
    const std::string key = lower_case(name.str());
    if (state_->find(key) != &node) throw error(name.str(), "is given twice, in different letter case. Keep one.");
    if (std::find(known.begin(), known.end(), key) != known.end()) continue;
    const std::string nearest = nearest_word(key, known);
    throw error(name.str(), nearest.empty() ? fmt::format("unknown key. The keys here are: {}.", fmt::join(known, ", "))
                                            : fmt::format("unknown key. Did you mean {}?", nearest));
  }
  for (const auto& [inner, state] : state_->children) Toml(state).reject_unknown_keys();
}

std::string toml_quote(std::string_view text) {
  std::ostringstream quoted;
  quoted << toml::toml_formatter(toml::value<std::string>(text), toml::format_flags::allow_unicode_strings);
  return quoted.str();
}

}  // namespace milkink
