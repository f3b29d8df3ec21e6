#include "cli/command.h"
#include "core/image/write.h"
#include "preview/offline/output.h"

namespace milkink {

Command merge_command() {
  struct Arguments {
    std::vector<fs::path> renders;
    fs::path output;
  };
  const auto a = std::make_shared<Arguments>();
  const auto run = [a] {
    check_image_destination(a->output);
    const StoredRender merged = merge_renders(a->renders);
    write_render(a->output, merged);
    return Summary()
        .set("files", std::vector{a->output.string()})
        .set("seeds", merged.seeds)
        .say("Wrote {} from {} renders.", a->output, merged.seeds.size());
  };
  return {.name = "merge",
          .about = "Merge renders of one scene that were made with different seeds",
          .example = "milkink merge part_1.exr part_2.exr -o vase.png",
          .options = {{"RENDER", &a->renders, "EXR files from 'milkink render'", true},
                      {"-o,--output", &a->output, "The picture: .exr for radiance, or .png, .jpg or .tif", true}},
          .run = run};
}

}  // namespace milkink
