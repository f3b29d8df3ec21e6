// Lines from a GRBL, grblHAL or FluidNC board.

#include <fmt/format.h>

#include <cmath>

#include "capture/drivers/replies.h"
#include "capture/rig.h"
#include "core/base/text.h"
#include "tests/fuzz/fuzz.h"

void milkink::fuzz::try_input(std::string_view input) {
  using namespace capture;
  GrblReport report;
  for (const std::string_view line : split(input, '\n')) {
    const GrblReport before = report;
    report.take_setting(line);
    if (!report.take_status(line)) {
      require(report.state() == before.state() && report.position() == before.position(), "only a status moves it");
      grbl_reply(line);
      continue;
    }
    require(grbl_reply(line) == Reply::kOther, "a status is no answer to a command");
    for (const char letter : kAxisLetters) {
      require(std::isfinite(report.units_of(letter).value_or(0)), "positions are finite");
      require(report.axis_setting(100, letter).value_or(1) > 0, "steps a unit are above 0");
    }
    if (line.find("|MPos:") != line.find('|')) continue;
    GrblReport again;
    require(again.take_status(fmt::format("<Idle|MPos:{:.4f}>", fmt::join(report.position(), ","))), "it reads back");
    for (size_t i = 0; i < report.position().size(); ++i) {
      require(std::abs(again.position().at(i) - report.position()[i]) < 1e-4, "it reads back the same");
    }
  }
}
