#include "capture/waiting.h"

#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include <cmath>
#include <thread>

#include "core/base/process.h"
#include "core/base/progress.h"
#include "core/base/text.h"

namespace milkink::capture {

void stop_if_interrupted() {
  if (interrupted()) throw Error("Stopped on request.");
}

void pause_for(double seconds) {
  for (const Deadline end(seconds); stop_if_interrupted(), !end.passed();) {
    std::this_thread::sleep_for(std::chrono::duration<double>(std::min(end.left_s(), 0.05)));
  }
}

Deadline::Deadline(double seconds) : at_s_(process_age_s() + seconds) {}

double Deadline::left_s() const { return at_s_ - process_age_s(); }

bool readable_within(int descriptor, double seconds) {
  pollfd watched{descriptor, POLLIN, 0};
  return poll(&watched, 1, static_cast<int>(std::ceil(1000 * std::max(seconds, 0.0)))) > 0;
}

std::string ask(const std::string& question, const std::function<void()>& meanwhile) {
  constexpr size_t kLongestAnswer = 200;
  // An Enter that was pressed by accident an hour ago must not start the table under somebody's hands.
  tcflush(STDIN_FILENO, TCIFLUSH);
  note(question);
  std::string line;
  for (char c = 0; c != '\n';) {
    stop_if_interrupted();
    if (!readable_within(STDIN_FILENO, 0.2)) {
      if (meanwhile) meanwhile();
    } else if (read(STDIN_FILENO, &c, 1) != 1) {
      stop_if_interrupted();
      throw Error("Nobody can answer, because standard input has ended. Use a terminal, or --yes on a motorised rig.");
    } else if (line.size() < kLongestAnswer) {
      line += c;
    }
  }
  return std::string(trim(line));
}

}  // namespace milkink::capture
