#pragma once

#include "capture/studio.h"

namespace milkink::capture {

struct Guidance {
  int frames = 0;
  bool still_milk = false;  // it is the ink pass, and the vessel looks as it did in the milk pass
};

/// Gets a pass with no frames ready: sets the arms, takes test pictures and says what is wrong with them, and lets
/// the operator put that right. `facts` gains what was chosen or answered.
Guidance guide_pass(Studio& studio, ShootSettings& facts);

/// Moves the motorised arms to the angles in `facts`.
void pose_arms(Studio& studio, const ShootSettings& facts);

/// Throws unless the disk has room for that many more frames like `sample`.
void check_disk_space(const Studio& studio, const Inspected& sample, int frames);

/// Passes on what the camera and the controller had to say when they were connected.
void warn_of_devices(Studio& studio);

}  // namespace milkink::capture
