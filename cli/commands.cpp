#include "cli/command.h"

namespace milkink {

// Each is defined in the file of its name, but for the last two, which are in reference.cpp.
Command demo_command();
Command capture_command();
Command calibrate_command();
Command mapbuild_command();
Command verify_command();
Command preview_command();
Command render_command();
Command merge_command();
Command export_command();
Command completion_command();
Command manual_command();

std::vector<Command> all_commands() {
  return {demo_command(),   capture_command(),    calibrate_command(), mapbuild_command(),
          verify_command(), preview_command(),    render_command(),    merge_command(),
          export_command(), completion_command(), manual_command()};
}

}  // namespace milkink
