#include "core/base/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "core/base/process.h"

namespace milkink {
namespace {

constexpr const char* kClearLine = "\r\033[K";

bool on_terminal() {
  static const bool terminal = isatty(STDERR_FILENO) != 0;
  return terminal;
}

}  // namespace

Progress::Progress(std::string label, double total, std::string unit, double done)
    : label_(std::move(label)),
      unit_(std::move(unit)),
      total_(total),
      first_(done),
      done_(done),
      started_s_(process_age_s()) {}

Progress::~Progress() {
  if (shown_s_ > 0) std::fputs(kClearLine, stderr);
}

void Progress::advance(double amount) {
  if (!on_terminal()) return;
  const std::lock_guard lock(mutex_);
  done_ = std::min(done_ + amount, total_);
  const double now_s = process_age_s();
  if (now_s - shown_s_ < 0.1 || done_ <= first_) return;
  shown_s_ = now_s;
  const std::string count = unit_.empty() ? fmt::format("{:.0f}%", 100 * done_ / total_)
                                          : fmt::format("{:.0f} of {:.0f} {}", done_, total_, unit_);
  const double left_s = (now_s - started_s_) * (total_ - done_) / (done_ - first_);
  fmt::print(stderr, "{}{}: {}, {} left", kClearLine, label_, count, format_duration(left_s));
}

// Not fmt::print, which throws when standard error is a log on a full disk.
void note(const std::string& text) { std::fputs(((on_terminal() ? kClearLine : "") + text + "\n").c_str(), stderr); }

std::string format_duration(double seconds) {
  const long whole = std::lround(seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole % 3600 / 60);
}

}  // namespace milkink
