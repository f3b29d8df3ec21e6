// Lines from Marlin.

#include <cmath>

#include "capture/drivers/replies.h"
#include "core/base/text.h"
#include "tests/fuzz/fuzz.h"

void milkink::fuzz::try_input(std::string_view input) {
  using namespace capture;
  const auto words = [](const AxisValues& values) {
    std::string text;
    for (const auto& [letter, value] : values) text += fmt::format("{}:{:.2f} ", letter, value);
    return text;
  };
  for (const std::string_view line : split(input, '\n')) {
    require(marlin_reply(line) != Reply::kOk || line.starts_with("ok"), "only ok ends a command");
    for (const auto& [letter, steps] : marlin_gearing(line)) {
      require(std::isfinite(steps) && steps > 0, "steps a unit are finite and above 0");
    }
    const auto position = marlin_position(line);
    if (!position) continue;
    for (const AxisValues& values : {position->units, position->steps}) {
      for (const auto& [letter, value] : values) require(std::isfinite(value), "positions are finite");
    }
    const auto again = marlin_position(words(position->units) + "Count " + words(position->steps));
    require(again && words(again->units) == words(position->units) && words(again->steps) == words(position->steps),
            "it reads back the same");
  }
}
