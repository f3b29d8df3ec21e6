#include "cli/summary.h"

#include <nlohmann/json.hpp>

namespace milkink {

using Json = nlohmann::ordered_json;

Summary::Summary() : values_(std::make_shared<Json>(Json::object())) {}

Summary& Summary::set(const std::string& key, const Value& value) {
  Json& slot = (*values_)[key];
  std::visit(
      [&]<class T>(const T& held) {
        if constexpr (std::is_same_v<T, std::vector<Summary>>) {
          slot = Json::array();
          for (const Summary& item : held) slot.push_back(*item.values_);
        } else {
          slot = held;
        }
      },
      value);
  return *this;
}

std::string Summary::json() const { return values_->dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

}  // namespace milkink
