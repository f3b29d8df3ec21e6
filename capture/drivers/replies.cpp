#include "capture/drivers/replies.h"

#include <cmath>

#include "capture/numbers.h"
#include "capture/rig.h"
#include "core/base/text.h"

namespace milkink::capture {
namespace {

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// Empty unless every item is a number.
std::vector<double> numbers_in(std::string_view list) {
  std::vector<double> numbers;
  for (const std::string_view item : split(list, ',')) {
    const auto number = plain_number(item);
    if (!number) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

/// The words such as X1.5 or X:1.5. Of two with one letter, the first counts.
AxisValues axis_words(std::string_view text) {
  AxisValues values;
  for (const std::string_view word : split(text, ' ')) {
    if (word.size() < 2 || kAxisLetters.find(word[0]) == std::string_view::npos) continue;
    if (const auto value = plain_number(word.substr(word[1] == ':' ? 2 : 1))) values.emplace(word[0], *value);
  }
  return values;
}

}  // namespace

Reply grbl_reply(std::string_view line) {
  const std::string lower = lower_case(line);
  if (lower == "ok") return Reply::kOk;
  if (lower.starts_with("error")) return Reply::kRefused;
  // A greeting, an ESP32's boot loader, or the alarm of a reset in motion.
  if (lower.starts_with("grbl") || lower.starts_with("fluidnc") || lower.starts_with("rst:") || lower == "alarm:3") {
    return Reply::kReset;
  }
  return lower.starts_with("alarm") ? Reply::kStopped : Reply::kOther;
}

Reply marlin_reply(std::string_view line) {
  if (line.starts_with("ok")) return Reply::kOk;
  if (line.starts_with("Error:") || line.starts_with("!!")) return Reply::kStopped;
  // A reset can cut into another line.
  if (line.ends_with("start")) return Reply::kReset;
  if (contains(line, "endstops hit")) return Reply::kEndstop;
  return contains(line, "busy:") ? Reply::kBusy : Reply::kOther;
}

bool GrblReport::take_status(std::string_view line) {
  if (!line.starts_with('<') || !line.ends_with('>')) return false;
  const auto fields = split(line.substr(1, line.size() - 2), '|');
  // The state and the position always come first.
  if (fields.size() < 2 || !(fields[1].starts_with("MPos:") || fields[1].starts_with("WPos:"))) return false;
  std::vector<double> position = numbers_in(fields[1].substr(5));
  if (position.empty()) return false;
  for (const std::string_view field : fields) {
    if (field.starts_with("WCO:")) work_offset_ = numbers_in(field.substr(4));
  }
  if (fields[1].starts_with('W')) {
    if (position.size() != work_offset_.size()) position.clear();
    // Rounded as GRBL prints, so that a position and its offset cancel exactly.
    for (size_t i = 0; i < position.size(); ++i) position[i] = std::round(1e4 * (position[i] + work_offset_[i])) / 1e4;
  }
  state_ = fields[0];
  position_ = std::move(position);
  return true;
}

void GrblReport::take_setting(std::string_view line) {
  const auto sides = split(line, '=');
  if (sides.size() != 2 || !line.starts_with('$')) return;
  const auto key = plain_number(sides[0].substr(1)), value = plain_number(sides[1]);
  if (key && value && *key == std::floor(*key)) settings_[static_cast<int>(*key)] = *value;
}

std::optional<double> GrblReport::units_of(char letter) const {
  constexpr int kReportInches = 13, kRotaryAxes = 376;
  const size_t slot = kAxisLetters.find(letter);
  if (slot >= position_.size()) return {};
  // FluidNC takes A, B and C to be rotary. grblHAL has a mask that says which are.
  const bool rotary = slot >= 3 && (static_cast<int>(setting(kRotaryAxes).value_or(7)) >> (slot - 3) & 1) != 0;
  return position_[slot] * (setting(kReportInches) == 1 && !rotary ? 25.4 : 1);
}

std::optional<double> GrblReport::setting(int key) const {
  const auto found = settings_.find(key);
  return found == settings_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<double> GrblReport::axis_setting(int first_key, char letter) const {
  const auto value = setting(first_key + static_cast<int>(kAxisLetters.find(letter)));
  return value > 0 ? value : std::nullopt;
}

std::optional<MarlinPosition> marlin_position(std::string_view line) {
  const size_t middle = line.find("Count ");
  if (middle == std::string_view::npos) return {};
  return MarlinPosition{axis_words(line.substr(0, middle)), axis_words(line.substr(middle))};
}

AxisValues marlin_gearing(std::string_view line) {
  const size_t start = line.find("M92 ");
  AxisValues steps = axis_words(start == std::string_view::npos ? "" : line.substr(start));
  std::erase_if(steps, [](const auto& axis) { return axis.second <= 0; });
  return steps;
}

}  // namespace milkink::capture
