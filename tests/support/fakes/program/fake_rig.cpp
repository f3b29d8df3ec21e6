// fake_rig soak [SEED [VENDOR [FIRMWARE]]]
//   The full soak.
// fake_rig serve [VENDOR [FIRMWARE]]
//   A rig with a 100 ms exposure, a 400 ms download and a 300 ms move. It prints its rig file, camera port and serial
//   port, and runs until standard input ends.

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "core/base/process.h"
#include "tests/support/fakes/soak.h"

namespace milkink::fakes {
namespace {

template <class Enum>
Enum choose(const std::vector<std::string>& words, size_t at, const std::vector<std::string>& names) {
  const auto found = at < words.size() ? std::find(names.begin(), names.end(), words[at]) : names.begin();
  if (found == names.end()) throw UsageError("{}: must be one of {}.", words[at], fmt::join(names, ", "));
  return static_cast<Enum>(found - names.begin());
}

int run(const std::vector<std::string>& words) {
  const bool soak = choose<int>(words, 0, {"soak", "serve"}) == 0;
  const auto vendor = choose<Vendor>(words, soak ? 2 : 1, {"generic", "nikon", "canon"});
  const auto firmware = choose<Firmware>(words, soak ? 3 : 2, {"grbl", "grblhal", "fluidnc", "marlin"});
  if (!soak) {
    FakeRig rig({.camera = {.vendor = vendor, .exposure_s = 0.1, .download_s = 0.4},
                 .firmware = firmware,
                 .move_s = 0.3,
                 .camera_keys = "",
                 .gantry_keys = "settle_s = 0.1"});
    fmt::print("{} {} {}\n", rig.rig_file(), rig.camera.port(), rig.scratch / "tty");
    std::fflush(stdout);
    while (std::getchar() != EOF) continue;
    return 0;
  }
  const SoakOptions options{
      .seed = words.size() > 1 ? std::stoul(words[1]) : 1, .vendor = vendor, .firmware = firmware};
  const SoakReport report = run_soak(options);
  fmt::print("soak: 2 x {} frames, {} faults, {} runs, {:.0f} s\n", options.frames, report.faults, report.runs,
             process_age_s());
  fmt::print("  frames missing, doubled or smeared: {}\n", report.audit.problems.size());
  for (const std::string& problem : report.audit.problems) fmt::print("    {}\n", problem);
  fmt::print("  worst angle: {:.3f}° from the journal's, {:.3f}° from the plan's\n", report.audit.worst_error_deg,
             report.audit.worst_spacing_deg);
  fmt::print("  growth over {} frames in one process: {} descriptors, {:.1f} MB\n", report.longest_run_frames,
             report.descriptor_growth, report.memory_growth_mb);
  // A frame is in its place while it is nearer to its own angle than to a neighbour's.
  const bool placed = report.audit.worst_spacing_deg < 180.0 / options.frames;
  const bool flat = report.descriptor_growth <= 3 && report.memory_growth_mb < 16;
  return report.audit.problems.empty() && placed && flat ? 0 : 1;
}

}  // namespace
}  // namespace milkink::fakes

int main(int argc, char** argv) {
  try {
    return milkink::fakes::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
  }
}
