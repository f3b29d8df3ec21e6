#include <utility>

#include "cli/command.h"
#include "core/base/process.h"
#include "core/base/progress.h"
#include "core/image/write.h"
#include "datasets/simulated_rig.h"
#include "datasets/truth.h"
#include "mapbuild/build.h"
#include "preview/offline/output.h"
#include "preview/realtime/preview.h"
#include "preview/scene/studio.h"

namespace milkink {
namespace {

constexpr int kFrames = 48;

struct Arguments {
  fs::path folder = "milkink-demo";
  double render_s = 15;
};

void render_to(const fs::path& picture, const Scene& scene, double seconds) {
  Progress progress("Rendering", 1);
  double shown = 0;
  const Rendering rendering = render(scene, {.seconds = seconds, .on_progress = [&](double done) {
                                               progress.advance(done - std::exchange(shown, done));
                                             }});
  write_render(picture, stored_render(scene, rendering, 0));
}

Summary run(const Arguments& arguments) {
  const fs::path shoot = arguments.folder / "shoot", folder = arguments.folder / "material";
  const fs::path render_file = arguments.folder / "render.png", preview_file = arguments.folder / "preview.png";
  for (const fs::path& picture : {render_file, preview_file}) check_image_destination(picture);

  note("1/4 Photographing a simulated vase, full of milk and then of ink");
  const Simulator simulator({.size_px = {600, 900}});
  shoot_simulator(simulator, shoot, kFrames);

  note("2/4 Measuring its shape and its material from the photographs alone");
  build_material(shoot, folder, {});
  Material material = read_material(folder);
  const Departure departure = departure_from(simulator.truth(), material);

  note("3/4 Rendering it with the photon mapper");
  Scene scene = studio_scene(std::move(material));
  render_to(render_file, scene, arguments.render_s);

  Summary summary;
  summary.set("shoot", shoot.string())
      .set("material", folder.string())
      .set("report", (folder / "report.html").string())
      .set("render", render_file.string());
  summary.set("profile_error_mm", departure.profile_mm).set("wall_error_mm", departure.wall_mm);
  summary.set("diffuse_error", departure.diffuse).set("transmission_error", departure.transmission);
  summary.say("The measured profile is within {:.2f} mm of the true one, and the maps within {:.3f}.",
              departure.profile_mm, std::max(departure.diffuse, departure.transmission));
  summary.say("  Render    {}", render_file);

  note("4/4 Taking a picture with the real-time preview");
  scene.camera.size /= 2;
  try {
    write_image(preview_file, preview_picture(scene).image);
    summary.set("preview", preview_file.string()).say("  Preview   {}", preview_file);
  } catch (const Error& error) {
    note(error.what());  // a machine with no OpenGL can still do everything else
  }
  summary.say("  Report    {}", folder / "report.html")
      .say("  Frames    {}", shoot)
      .say("Turn it in a window with: milkink preview {}", folder);
  return summary.set("seconds", process_age_s());
}

}  // namespace

Command demo_command() {
  const auto arguments = std::make_shared<Arguments>();
  return {"demo",
          "Photograph a simulated vase, build its material, and show it with both renderers",
          "milkink demo -o milkink-demo",
          {{"-o,--output", &arguments->folder, "Where to put it all (default: milkink-demo)"},
           {"--time", &arguments->render_s, "Seconds for the photon mapper", false, 0.1, 86400}},
          [arguments] { return run(*arguments); }};
}

}  // namespace milkink
