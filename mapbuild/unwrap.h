#pragma once

#include "mapbuild/lighting.h"
#include "mapbuild/rollout.h"

namespace milkink {

struct UnwrapJob {
  const Shoot& shoot;
  const RigFit& fit;
  int pass;
  const Layout& layout;
  const Lighting& lighting;
  vec3 scale;
  bool every_frame;  // even those that are too close together to add anything
  bool draft;        // use only the survey's frames, and read no file
};

/// Streams a pass's frames on all cores, and blends a strip of each into the rollout, lit as on the centre line.
/// Frames that show something else are left out and added to `dropped`.
Rollout unwrap(const UnwrapJob& job, std::vector<int>& dropped);

}  // namespace milkink
