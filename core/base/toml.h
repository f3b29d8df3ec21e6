#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.h"
#include "core/base/math.h"

namespace milkink {

/// A table of a TOML file, read with checks. Every error names the file, the line and the key.
///
/// Keys match in any letter case. A getter returns nothing for an absent key, and throws for a wrong type or range.
/// The keys that were asked for are the known ones: end with `reject_unknown_keys()` on the root.
class Toml {
 public:
  static Toml read(const fs::path& file);
  /// `file` names the text in errors, and relative paths start from its folder.
  static Toml parse(std::string_view text, const fs::path& file);

  std::optional<double> number(std::string_view key, double least = -1e12, double most = 1e12) const;
  std::optional<int> integer(std::string_view key, int least, int most) const;
  std::optional<bool> boolean(std::string_view key) const;
  std::optional<std::string> text(std::string_view key) const;
  /// The position in `choices` of the key's text, in any letter case.
  std::optional<int> choice(std::string_view key, const std::vector<std::string>& choices) const;
  /// A path, relative to the file's folder, with either kind of slash.
  std::optional<fs::path> path(std::string_view key) const;
  /// An array of `count` numbers, or of any length for 0.
  std::optional<std::vector<double>> numbers(std::string_view key, int count = 0) const;
  /// Three numbers, or one that stands for all three.
  std::optional<dvec3> triple(std::string_view key, double least = -1e12, double most = 1e12) const;
  std::optional<std::vector<std::string>> texts(std::string_view key) const;

  /// An absent table reads as an empty one.
  Toml table(std::string_view key) const;
  /// Each [[key]], or the one [key].
  std::vector<Toml> tables(std::string_view key) const;

  bool has(std::string_view key) const;
  bool is_text(std::string_view key) const;
  /// Every key with its value as text, for a table whose keys are the user's to choose.
  std::vector<std::pair<std::string, std::string>> entries() const;

  /// The value of a key that must be there: `table.required(table.number("radius_mm"), "radius_mm")`.
  template <class T>
  T required(std::optional<T> value, std::string_view key) const {
    if (!value) throw missing(key);
    return *std::move(value);
  }

  /// An error at the key's line, or at the table's if the key is absent.
  Error error(std::string_view key, std::string_view problem) const;

  /// Throws for the first key, here or below, that nothing asked for, and suggests the right spelling.
  void reject_unknown_keys() const;

  struct State;
  explicit Toml(std::shared_ptr<State> state) : state_(std::move(state)) {}

 private:
  Error missing(std::string_view key) const;

  std::shared_ptr<State> state_;
};

/// `text` as a TOML string, with its quotes.
std::string toml_quote(std::string_view text);

}  // namespace milkink
