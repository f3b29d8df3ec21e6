#include "core/base/process.h"

#include <atomic>
#include <chrono>
#include <csignal>
#include <ctime>

namespace milkink {
namespace {

std::atomic<bool> interrupt_seen = false;

// Until static initialisation one thread has been loading libraries, so the CPU time so far is the time so far.
const auto started = std::chrono::steady_clock::now() -
                     std::chrono::duration<double>(static_cast<double>(std::clock()) / CLOCKS_PER_SEC);

}  // namespace

void catch_interrupts() {
  struct sigaction action = {};
  action.sa_handler = [](int) { interrupt_seen = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND);
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

bool interrupted() { return interrupt_seen; }

double process_age_s() { return std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count(); }

}  // namespace milkink
