#include "core/formats/profile_csv.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include "core/base/files.h"
#include "core/base/text.h"

namespace milkink {
namespace {

constexpr int kMaxFileMb = 8;
constexpr double kMaxSizeMm = 100000;

/// Where the two columns stand.
struct Layout {
  char separator = ',';
  size_t r = 0, y = 1, columns = 2;
};

std::vector<std::string> cells_of(std::string_view line, char separator) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  for (const char c : trim(line, " \r")) {
    if (c == '"') {
      quoted = !quoted;
    } else if (c != separator || quoted) {
      cells.back() += c;
    } else if (separator != ' ' || !cells.back().empty()) {
      cells.emplace_back();
    }
  }
  return cells;
}

std::optional<double> number_in(std::string cell) {
  std::replace(cell.begin(), cell.end(), ',', '.');
  const std::string_view digits = trim(cell, " \t'+\xC2\xA0");
  double value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc() || end != digits.data() + digits.size() || !std::isfinite(value)) return {};
  return value;
}

/// "R (mm)", "r_mm" and "r mm" are all "rmm".
std::string letters_of(std::string_view cell) {
  std::string letters = lower_case(cell);
  std::erase_if(letters, [](char c) { return c < 'a' || c > 'z'; });
  return letters;
}

constexpr std::string_view kSeparators = ";\t|, ";

std::optional<Layout> header_in(std::string_view line) {
  for (const char separator : kSeparators) {
    std::vector<std::string> names = cells_of(line, separator);
    std::transform(names.begin(), names.end(), names.begin(), letters_of);
    const size_t r = std::find(names.begin(), names.end(), "rmm") - names.begin();
    const size_t y = std::find(names.begin(), names.end(), "ymm") - names.begin();
    if (r < names.size() && y < names.size()) return Layout{separator, r, y, names.size()};
  }
  return {};
}

/// Between opposite normals there is none.
Profile checked(Profile profile) {
  const std::vector<double>& arcs_mm = profile.arcs_mm();
  for (size_t i = 1; i < arcs_mm.size(); ++i) {
    if (glm::dot(profile.normal_at(arcs_mm[i - 1]), profile.normal_at(arcs_mm[i])) > 1e-9 - 1) continue;
    throw Error("the curve turns straight back on itself near y_mm = {}. Put the rows in order along the wall.",
                profile.points()[i].y);
  }
  return profile;
}

}  // namespace

Profile read_profile(const fs::path& path) { return parse_profile(read_file(path, kMaxFileMb), path); }

Profile parse_profile(std::string_view text, const fs::path& path) {
  const auto lines = split(text, text.find('\n') == std::string_view::npos ? '\r' : '\n');
  std::optional<Layout> layout;
  std::vector<dvec2> points;
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::string_view line = lines[i];
    if (trim(line, " \t\r,;|\"\x1A").empty() || trim(line).starts_with("# ")) continue;
    if (const auto header = header_in(line)) {
      layout = header;
      continue;
    }
    if (!layout) continue;  // a title
    const std::vector<std::string> cells = cells_of(line, layout->separator);
    if (points.empty() && letters_of(line) == "mmmm") continue;  // a row of units
    const auto value = [&](size_t column) { return column < cells.size() ? number_in(cells[column]) : std::nullopt; };
    const auto r = value(layout->r), y = value(layout->y);
    const bool spills = cells.size() > layout->columns && !trim(cells[layout->columns]).empty();
    if (!r || !y || spills) {
      throw Error("{}:{}: \"{}\" is not one number for r_mm and one for y_mm. Correct the row, or delete it.", path,
                  i + 1, trim(line.substr(0, 60)));
    }
    if (*r < 0 || *r > kMaxSizeMm || std::abs(*y) > kMaxSizeMm) {
      throw Error("{}:{}: r_mm must be from 0 to {}, and y_mm within as much of 0.", path, i + 1, kMaxSizeMm);
    }
    points.push_back(glm::round(1e6 * dvec2(*r, *y)) / 1e6);  // as we write them, so that a profile reads back
  }
  if (!layout) throw Error("{}: has no header row. Put r_mm,y_mm above the numbers, and save it as UTF-8 CSV.", path);
  try {
    return checked(Profile(points));
  } catch (const Error& error) {
    throw Error("{}: {}", path, error.what());
  }
}

std::string profile_text(const Profile& profile) {
  std::string text = "r_mm,y_mm\n";
  for (const dvec2 point : profile.points()) text += fmt::format("{:.6f},{:.6f}\n", point.x, point.y);
  return text;
}

void write_profile(const fs::path& path, const Profile& profile) { write_file(path, profile_text(profile)); }

}  // namespace milkink
