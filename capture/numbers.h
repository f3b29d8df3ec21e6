#pragma once

#include <optional>
#include <string_view>

// Numbers as people, cameras and controllers write them.

namespace milkink::capture {

/// The whole text as a decimal of at most a thousand million, either side of 0. Never infinite, and never NaN.
std::optional<double> plain_number(std::string_view text);

/// A shutter speed, aperture or ISO: "1/60", "0.0166s", "f/8" or "100". Always above 0.
std::optional<double> setting_number(std::string_view text);

/// Whether two amounts of light are the same setting, give or take the rounding of nominal values.
bool same_setting(double a, double b);

}  // namespace milkink::capture
