#pragma once

#include "tests/support/fakes/fake_rig.h"

namespace milkink::fakes {

struct SoakOptions {
  int frames = 1200;  // a pass
  int rounds = 6;     // how often each kind of fault strikes
  uint64_t seed = 1;
  Vendor vendor = Vendor::kGeneric;
  Firmware firmware = Firmware::kGrbl;
};

struct SoakReport {
  Audit audit;  // of both passes; its problems include a hang or a stop that the operator could not put right
  int faults = 0, runs = 0;
  int longest_run_frames = 0;
  /// In that run, for milkink and its camera process together: the second half's most, less the first half's.
  int descriptor_growth = 0;
  double memory_growth_mb = 0;
};

/// Shoots both passes through the real drivers while every kind of fault strikes at random frames. An operator does as
/// the messages say, and runs the command again. Faults that end the process come in the milk pass, so that the ink
/// pass shows whether one process stays flat.
SoakReport run_soak(const SoakOptions& options);

}  // namespace milkink::fakes
