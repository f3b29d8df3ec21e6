#pragma once

#include "capture/studio.h"

namespace milkink::capture {

/// Shoots every frame that the pass lacks, and recovers from the camera's faults. The table's angle must be true.
/// Throws `PositionLost` when it no longer is.
void shoot_missing_frames(Studio& studio);

}  // namespace milkink::capture
