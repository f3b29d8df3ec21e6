// A rig file, and the plan and the G-code that follow from it.

#include <cmath>

#include "capture/drivers/ramp.h"
#include "capture/numbers.h"
#include "capture/plan.h"
#include "core/base/text.h"
#include "core/base/toml.h"
#include "tests/fuzz/fuzz.h"

namespace milkink::fuzz {
namespace {

using namespace capture;

void check_move(const AxisRig& axis, double from_deg, double to_deg) {
  for (const RampPiece& piece : ramp_pieces(axis, from_deg, to_deg)) {
    require(piece.to_deg >= axis.min_deg - 1e-6 && piece.to_deg <= axis.max_deg + 1e-6, "a move keeps to the limits");
    const std::string line = "G53 " + move_line(axis, piece.to_deg * axis.units_per_deg, piece.speed_deg_s);
    require(line.size() < 80, "a line fits GRBL's buffer");
    const auto words = split(line, ' ');
    const auto units = plain_number(words.at(2).substr(1)), feed = plain_number(words.at(3).substr(1));
    require(units && feed > 0, "a line has plain decimals");
    require(*feed / 60 / std::abs(axis.units_per_deg) < 1.06 * axis.speed_deg_s, "a move keeps to the speed");
  }
}

}  // namespace

void try_input(std::string_view input) {
  const auto rig = accepted([&] { return parse_rig(Toml::parse(input, "rig.toml")); });
  if (!rig) return;
  for (const auto& [which, axis] : rig->gantry.axes) {
    check_move(axis, axis.home_deg, std::min(axis.max_deg, 720.0));
    check_move(axis, axis.home_deg, std::max(axis.min_deg, axis.home_deg - 0.3));
  }
  for (const auto& [name, value] : rig->camera.settings) {
    require(std::isnormal(setting_number(value).value_or(1)), "a setting's number can be divided by");
  }
  const auto plan = accepted([&] { return plan_capture({}, *rig, {}); });
  for (const PassOutlook& pass : plan.value_or(std::vector<PassOutlook>{})) {
    require(std::isfinite(pass.seconds) && pass.seconds >= 0, "a pass takes a time");
  }
}

}  // namespace milkink::fuzz
