#pragma once

namespace milkink {

/// From now on the first Ctrl-C (or SIGTERM) only sets `interrupted()`, and the second ends the process.
void catch_interrupts();
bool interrupted();

/// Seconds since the process was started, with the loading of its libraries.
double process_age_s();

}  // namespace milkink
