#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <variant>
#include <vector>

#include "core/base/error.h"

namespace milkink {

/// What a command has to tell when it ends: lines for people, and values for --json.
class Summary {
 public:
  using Value = std::variant<bool, long, double, std::string, std::vector<double>, std::vector<std::string>,
                             std::vector<Summary>>;

  Summary();

  Summary& set(const std::string& key, const Value& value);

  template <class... Args>
  Summary& say(fmt::format_string<Args...> line, Args&&... args) {
    text_ += fmt::format(line, std::forward<Args>(args)...) + "\n";
    return *this;
  }

  const std::string& text() const { return text_; }
  std::string json() const;

  /// Part of the work failed: the summary is printed, and the exit status is 1.
  bool failed = false;

 private:
  std::shared_ptr<nlohmann::ordered_json> values_;
  std::string text_;
};

}  // namespace milkink
