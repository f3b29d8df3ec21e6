#include "preview/offline/render.h"

#include <utility>

#include "cli/scene_options.h"
#include "core/base/process.h"
#include "core/base/progress.h"
#include "core/image/write.h"
#include "preview/offline/output.h"

namespace milkink {
namespace {

constexpr double kDefaultTimeS = 30;
/// What is kept back from --time, to write a picture and to leave.
constexpr double kWritingSPerPixel = 1.5e-7, kLeavingS = 0.06;
constexpr int kOcclusionPaths = 64;

struct Arguments {
  fs::path input, output;
  std::optional<double> time_s, occlusion_mm;
  std::optional<int> passes, turntable;
  SceneOverrides overrides;
  int seed = 0;
  bool parts = false;
  double save_every_s = 10;
};

fs::path with_suffix(fs::path path, const std::string& suffix) {
  return path.replace_filename(path.stem().string() + suffix + path.extension().string());
}

/// Every file of a frame: the picture, and then the parts that were asked for.
std::vector<fs::path> files_of(const Arguments& arguments, int frame) {
  const fs::path picture =
      arguments.turntable ? with_suffix(arguments.output, fmt::format("_{:04}", frame + 1)) : arguments.output;
  std::vector<fs::path> files = {picture};
  for (const char* part : {"_direct", "_caustic", "_indirect", "_occlusion"}) {
    if (arguments.parts) files.push_back(with_suffix(picture, part));
  }
  return files;
}

/// Turns each vessel about its own axis, or with no vessel each object.
Scene turned(Scene scene, float angle_deg) {
  for (Vessel& vessel : scene.vessels) vessel.placement.rotation_deg.y += angle_deg;
  for (Object& object : scene.objects) object.placement.rotation_deg.y += scene.vessels.empty() ? angle_deg : 0;
  return scene;
}

void write_occlusion(const fs::path& path, const Scene& scene, const Arguments& arguments,
                     const RenderOptions& budget) {
  const auto radius_mm = static_cast<float>(arguments.occlusion_mm.value_or(usual_occlusion_mm(scene)));
  const Plane open = ambient_occlusion(scene, radius_mm, kOcclusionPaths, budget.seconds.value_or(1e9) / 5);
  Image image(open.width, open.height);
  std::transform(open.pixels.begin(), open.pixels.end(), image.pixels.begin(), [](float value) { return vec3(value); });
  write_image(path, image);
}

void write_pictures(const std::vector<fs::path>& files, const Scene& scene, const Rendering& rendering, int seed) {
  StoredRender stored = stored_render(scene, rendering, seed);
  write_render(files[0], stored);
  const std::array parts = {&rendering.direct, &rendering.caustic, &rendering.indirect};
  for (size_t i = 0; i < parts.size() && files.size() > 1; ++i) {
    stored.radiance = *parts[i], stored.scene += "+";
    write_render(files[i + 1], stored);
  }
}

Summary run_render(const Arguments& arguments) {
  if (arguments.occlusion_mm && !arguments.parts)
    throw UsageError("--occlusion-mm is for the picture that --parts adds.");
  const int frames = arguments.turntable.value_or(1);
  for (int frame = 0; frame < frames; ++frame) {
    for (const fs::path& file : files_of(arguments, frame)) check_image_destination(file);
  }
  const Scene scene = load_scene(arguments.input, arguments.overrides);
  const Environment& sky = scene.environment;
  if (scene.lights.empty() && !sky.picture && sky.zenith + sky.horizon + sky.ground == vec3(0)) {
    throw Error(
        "{}: has no light, so the picture would be black. Add a [[light]], an [environment] or studio = \"sunlit\".",
        arguments.input);
  }
  const std::optional<double> time_s = arguments.time_s || arguments.passes ? arguments.time_s : kDefaultTimeS * frames;

  catch_interrupts();
  Progress progress("Rendering", frames);
  std::vector<std::string> written;
  long photons = 0, camera_paths = 0, passes = 0;
  for (int frame = 0; frame < frames && (frame == 0 || !interrupted()); ++frame) {
    const Scene posed = turned(scene, 360.0F * static_cast<float>(frame) / static_cast<float>(frames));
    const std::vector<fs::path> files = files_of(arguments, frame);
    double done = 0;
    RenderOptions options{
        .passes = arguments.passes,
        .seed = static_cast<uint64_t>(arguments.seed),
        .parts = arguments.parts,
        .stop = interrupted,
        .on_progress = [&](double share) { progress.advance(share - std::exchange(done, share)); },
        .on_picture = [&](const Rendering& so_far) { write_pictures(files, posed, so_far, arguments.seed); },
        .picture_every_s = arguments.save_every_s};
    const double start_s = process_age_s();
    if (time_s) {
      const double writing_s =
          kWritingSPerPixel * scene.camera.size.x * scene.camera.size.y * static_cast<double>(files.size());
      options.seconds = (*time_s - std::min(0.01 * *time_s, 0.3) - kLeavingS - start_s) / (frames - frame) - writing_s;
    }
    if (arguments.parts) write_occlusion(files.back(), posed, arguments, options);
    if (time_s) *options.seconds -= process_age_s() - start_s;
    const Rendering rendering = render(posed, options);
    write_pictures(files, posed, rendering, arguments.seed);
    written.insert(written.end(), files.begin(), files.end());
    photons += rendering.photons, camera_paths += rendering.camera_paths, passes += rendering.passes;
  }

  Summary summary;
  summary.set("files", written).set("passes", passes).set("photons", photons).set("camera_paths", camera_paths);
  summary.set("seconds", process_age_s()).set("interrupted", interrupted());
  const std::string more = written.size() > 1 ? fmt::format(" and {} more", written.size() - 1) : "";
  return summary.say("{} {}{}: {} passes and {:.1f} million photons in {:.1f} s.",
                     interrupted() ? "Stopped, and kept" : "Wrote", written.front(), more, passes,
                     static_cast<double>(photons) / 1e6, process_age_s());
}

}  // namespace

Command render_command() {
  const auto a = std::make_shared<Arguments>();
  return {
      .name = "render",
      .about = "Render a material or a scene with the photon mapper",
      .example = "milkink render vase -o vase.png --time 20 --size 1920x1080",
      .options = {{"SCENE", &a->input, "A material, or a scene file", true},
                  {"-o,--output", &a->output, "The picture: .exr for radiance, or .png, .jpg or .tif", true},
                  {"--time", &a->time_s,
                   "Seconds for the whole command (default: 30 a frame, unless --passes is given)", false, 0.1, 1e7},
                  {"--passes", &a->passes, "Stop after this many passes; with --seed it fixes the picture", false, 1,
                   1e6},
                  size_option(a->overrides, 16384),
                  {"--seed", &a->seed, "Renders with different seeds can be merged", false, 0, 2e9},
                  studio_option(a->overrides),
                  exposure_option(a->overrides),
                  {"--turntable", &a->turntable, "Render this many frames of one turn, as NAME_0001 and on", false, 1,
                   9999},
                  {"--parts", &a->parts, "Also write NAME_direct, _caustic, _indirect and _occlusion"},
                  occlusion_option(a->occlusion_mm),
                  {"--save-every", &a->save_every_s, "Seconds between saves of the picture so far", false, 0.1, 1e7}},
      .run = [a] { return run_render(*a); }};
}

}  // namespace milkink
