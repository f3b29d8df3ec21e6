#pragma once

#include "capture/plan.h"

namespace milkink::capture {

struct PassOutcome {
  std::string pass;
  int frames = 0, shot = 0;  // in the pass, and in this call
  double seconds = 0;        // from this call's first frame to its last
};

struct CaptureOutcome {
  std::vector<PassOutcome> passes;
  int recoveries = 0;
  std::vector<std::string> warnings;
};

/// Shoots the passes that `options` asks for into the folder, or what is left of them, and writes its shoot.toml.
/// However it ends, by an error, Ctrl-C or a crash, the same call goes on from there.
CaptureOutcome run_capture(const fs::path& shoot, const RigFile& rig, const Devices& devices,
                           const CaptureOptions& options);

}  // namespace milkink::capture
