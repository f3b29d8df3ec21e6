#include "preview/realtime/preview.h"

#include "cli/scene_options.h"
#include "core/base/files.h"
#include "core/base/process.h"
#include "core/image/write.h"
#include "preview/realtime/window/document.h"
#include "preview/realtime/window/window.h"

namespace milkink {
namespace {

struct Arguments {
  WindowOptions window;
  PreviewSettings settings;
  fs::path screenshot;
  std::string glass = "traced", occlusion = "horizon", show = "picture", wipe = "none";
  std::optional<double> occlusion_mm;
  double wipe_at = 0.5;
  int vessel = 1;
};

template <class Enum>
Enum named(const std::string& name, const std::vector<std::string>& names) {
  return static_cast<Enum>(std::find(names.begin(), names.end(), name) - names.begin());
}

PreviewSettings settings_of(const Arguments& arguments) {
  PreviewSettings settings = arguments.settings;
  settings.glass = named<GlassMode>(arguments.glass, kGlassModeNames);
  settings.occlusion = named<OcclusionMode>(arguments.occlusion, kOcclusionNames);
  settings.show = named<Show>(arguments.show, kShowNames);
  settings.wipe = named<Wipe>(arguments.wipe, kWipeNames);
  settings.occlusion_mm = static_cast<float>(arguments.occlusion_mm.value_or(0));
  settings.wipe_at = static_cast<float>(arguments.wipe_at);
  settings.vessel = arguments.vessel - 1;
  if (settings.flat && !is_map(settings.show)) {
    throw UsageError("--flat needs a map: add --show diffuse, transmission or reflection.");
  }
  if (settings.wipe != Wipe::kNone && settings.show != Show::kPicture) {
    throw UsageError("--wipe compares the lit picture, so it does not go with --show {}.", arguments.show);
  }
  return settings;
}

Summary summary_of(const PreviewFigures& figures) {
  Summary summary;
  summary.set("device", figures.device).set("photons", figures.photons).set("passes", long{figures.passes});
  summary.set("cube_maps", long{figures.cube_maps}).set("cube_side", long{figures.cube_side});
  summary.set("cube_rounds", long{figures.cube_rounds}).set("memory_mb", figures.memory_mb);
  return summary.set("seconds", process_age_s());
}

Summary take_screenshot(const Arguments& arguments, const PreviewSettings& settings) {
  const WindowOptions& window = arguments.window;
  if (window.orbit_s) throw UsageError("--orbit needs a window, so it does not go with --screenshot.");
  check_image_destination(arguments.screenshot);
  const Scene scene = load_scene(first_to_show(window.input), window.overrides);
  const bool of_vessel = is_map(settings.show) || settings.wipe == Wipe::kPhotograph || settings.vessel > 0;
  if (of_vessel && settings.vessel >= std::ssize(scene.vessels)) {
    throw UsageError("{}: has {} vessels, so there is no vessel {} to show.", window.input, scene.vessels.size(),
                     arguments.vessel);
  }
  const PreviewPicture picture = preview_picture(scene, settings, extension_of(arguments.screenshot) != ".exr");
  write_image(arguments.screenshot, picture.image);
  return summary_of(picture.figures)
      .set("files", std::vector{arguments.screenshot.string()})
      .set("pass_ms", picture.pass_ms)
      .say("Wrote {} in {:.1f} s.", arguments.screenshot, process_age_s());
}

Summary run_preview(const Arguments& arguments) {
  const PreviewSettings settings = settings_of(arguments);
  if (!arguments.screenshot.empty()) return take_screenshot(arguments, settings);
  const WindowFigures figures = run_window(arguments.window, settings);
  Summary summary = summary_of(figures.preview);
  summary.set("files", figures.saved).set("frames", figures.frames).set("first_picture_s", figures.first_picture_s);
  summary.set("moving_fps", figures.moving_fps).set("moving_scale", figures.moving_scale);
  if (arguments.window.orbit_s) {
    summary.say("First picture in {:.2f} s, then {:.1f} frames a second at {:.0f}% of the window's width, on {}.",
                figures.first_picture_s, figures.moving_fps, 100 * figures.moving_scale, figures.preview.device);
  }
  return summary;
}

}  // namespace

Command preview_command() {
  const auto a = std::make_shared<Arguments>();
  PreviewSettings& s = a->settings;
  return {.name = "preview",
          .about = "Look at a material or a scene in real time",
          .example = "milkink preview vase --studio gallery",
          .options = {{"SCENE", &a->window.input, "A material, a folder of materials, or a scene file", true},
                      {"--screenshot", &a->screenshot,
                       "Save the settled picture with no window: .exr for radiance, or .png, .jpg or .tif"},
                      size_option(a->window.overrides, 8192),
                      studio_option(a->window.overrides),
                      exposure_option(a->window.overrides),
                      choice("--glass", a->glass, "Trace vessels exactly, or refract once into a cube map",
                             kGlassModeNames),
                      choice("--occlusion", a->occlusion, "How ambient occlusion is estimated", kOcclusionNames),
                      occlusion_option(a->occlusion_mm),
                      choice("--show", a->show, "The lit picture, one map, or the ambient occlusion", kShowNames),
                      {"--flat", &s.flat, "Lay the map out flat"},
                      choice("--wipe", a->wipe, "Show a photograph of the shoot, or the offline render, on the right",
                             kWipeNames),
                      {"--wipe-at", &a->wipe_at, "The share of the width that the preview keeps", false, 0, 1},
                      {"--vessel", &a->vessel, "Whose flat map or photograph to show", false, 1, 1e6},
                      {"--render-time", &s.render_s, "Seconds for the offline render", false, 0.1, 1e6},
                      {"--passes", &s.passes, "The passes that a settled picture averages", false, 1, 4096},
                      {"--photons", &s.photons, "The millions of photons in a settled picture", false, 0.01, 1000},
                      {"--memory", &s.memory_mb, "Graphics memory to stay within, in MB", false, 16, 1e6},
                      {"--at", &s.time_s, "The time, in seconds, at which moving lights stand", false, 0, 1e6},
                      {"--orbit", &a->window.orbit_s,
                       "Circle the scene for this many seconds, report the frame rate, and close", false, 0.1, 1e6}},
          .run = [a] { return run_preview(*a); }};
}

}  // namespace milkink
