#include "preview/realtime/preview.h"

#include <array>
#include <sstream>

#include "core/image/read.h"
#include "core/image/resize.h"
#include "preview/offline/render.h"
#include "preview/realtime/gl/context.h"
#include "preview/realtime/renderer.h"

namespace milkink {
namespace {

constexpr int kLongestPhotograph = 2400;

}  // namespace

PreviewPicture preview_picture(Scene scene, const PreviewSettings& settings, bool toned) {
  const gl::HeadlessContext context;
  gl::forget_peak_bytes();
  Renderer renderer;
  if (settings.wipe == Wipe::kPhotograph) {
    renderer.set_overlay(pose_for_photograph(scene, settings.vessel), false);
  } else if (settings.wipe == Wipe::kRender) {
    renderer.set_overlay(render(scene_at(scene, settings.time_s), {.seconds = settings.render_s}).picture, true);
  }
  renderer.show(scene, settings, scene.camera.size);
  const double pass_s = renderer.settle();
  return {renderer.picture(toned), renderer.figures(), 1e3 * pass_s};
}

Scene scene_at(Scene scene, double time_s) {
  for (Light& light : scene.lights) light = light_at(light, time_s);
  return scene;
}

bool has_photograph(const Scene& scene, int vessel) {
  if (vessel >= std::ssize(scene.vessels)) return false;
  const auto& made = scene.vessels[vessel].material->made;
  return made.contains("photograph") && made.contains("photograph_camera");
}

Image pose_for_photograph(Scene& scene, int index) {
  if (!has_photograph(scene, index)) {
    throw Error("There is no photograph to wipe against. Only a material from `milkink mapbuild` keeps one.");
  }
  Vessel& vessel = scene.vessels[index];
  std::istringstream numbers(vessel.material->made.at("photograph_camera"));
  std::array<vec3, 3> vectors{};
  View camera = scene.camera;
  for (vec3& vector : vectors) numbers >> vector.x >> vector.y >> vector.z;
  numbers >> camera.fov_deg;
  if (!numbers || !(camera.fov_deg > 0 && camera.fov_deg < 180) || vectors[0] == vectors[1] || vectors[2] == vec3(0)) {
    throw Error("{}: photograph_camera must be ten numbers that describe a camera. Build the material again.",
                vessel.folder / "material.toml");
  }
  const mat3 turn = rotation_of(vessel.placement) * vessel.placement.scale;
  camera.position_mm = vessel.placement.position_mm + turn * vectors[0];
  camera.target_mm = vessel.placement.position_mm + turn * vectors[1];
  camera.up = glm::normalize(turn * vectors[2]);
  camera.aperture_mm = 0;
  const fs::path file = vessel.folder / fs::path(vessel.material->made.at("photograph")).filename();
  Image photograph = shrink_to(read_image(file), kLongestPhotograph);
  scene.camera = camera;
  if (!vessel.material->opaque) vessel.filling = Filling::kMilk, vessel.fill = 1;
  return photograph;
}

}  // namespace milkink
