#pragma once

#include "capture/studio.h"

namespace milkink::capture {

/// Makes the table's angle true again for a pass that has frames: after a restart, a reset or a lost cable. It
/// compares test pictures with the frames, and throws when neither they nor the controller can tell.
void regain_table(Studio& studio);

/// Turns on to 360°, and warns unless the vessel is then where the first frame shows it.
void check_closure(Studio& studio);

}  // namespace milkink::capture
