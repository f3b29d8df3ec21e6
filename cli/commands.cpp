#include "cli/command.h"

namespace milkink {

// Each is defined in the file of its name.
// demo

// capture

// calibrate

// mapbuild

// preview

// render

// export

std::vector<Command> all_commands() {
  return {
      // demo

      // capture

      // calibrate

      // mapbuild

      // preview

      // render

      // export
  };
}

}  // namespace milkink
