#include "capture/numbers.h"

#include <charconv>
#include <cmath>

#include "core/base/text.h"

namespace milkink::capture {

std::optional<double> plain_number(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, std::chars_format::fixed);
  const bool whole = error == std::errc() && end == text.data() + text.size();
  return whole && std::abs(value) <= 1e9 ? std::optional(value) : std::nullopt;
}

std::optional<double> setting_number(std::string_view text) {
  constexpr double kLeast = 1e-9;
  text = trim(text, " s");
  if (text.starts_with("f/") || text.starts_with("F/")) text.remove_prefix(2);
  const auto parts = split(text, '/');
  const auto above = plain_number(parts[0]), below = parts.size() == 2 ? plain_number(parts[1]) : 1;
  if (parts.size() > 2 || above.value_or(0) < kLeast || below.value_or(0) < kLeast) return {};
  return *above / *below;
}

// Just under the narrowest gap between nominal thirds of a stop, which is from 1/13 to 1/15.
bool same_setting(double a, double b) { return std::abs(std::log2(a / b)) < 0.18; }

}  // namespace milkink::capture
