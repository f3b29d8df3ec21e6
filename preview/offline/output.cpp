#include "preview/offline/output.h"

#include <fmt/format.h>

#include <bit>

#include "core/base/files.h"
#include "core/base/random.h"
#include "core/base/text.h"
#include "core/image/read.h"
#include "core/image/write.h"
#include "preview/scene/scene_file.h"
#include "preview/scene/tone.h"

namespace milkink {
namespace {

constexpr const char* kFormat = "1";

/// Of the scene's numbers and of what its files hold. Their names are left out, as they differ from machine to machine.
std::string fingerprint(Scene scene) {
  uint64_t hash = 0;
  const auto add = [&](const std::vector<vec3>& values) {
    for (size_t i = 0; i < values.size(); i += values.size() / 1000 + 1)
      hash = mix_bits(hash + std::bit_cast<uint32_t>(values[i].x + values[i].y));
  };
  const auto forget = [&](Texture& texture) {
    if (texture) add(texture.image->pixels);
    texture = {};
  };
  const auto forget_all = [&](Surface& surface) {
    forget(surface.texture), forget(surface.normal_map), forget(surface.specular_map);
  };
  for (Vessel& vessel : scene.vessels) {
    add(vessel.material->diffuse.pixels), add(vessel.material->transmission.pixels);
    add({vec3(vessel.material->outer.length_mm())});
    vessel.folder = vessel.outer_file = vessel.layer_file = "";
    vessel.diffuse_file = vessel.transmission_file = vessel.reflection_file = {};
  }
  for (Object& object : scene.objects)
    object.file = "", add({object.mesh->low, object.mesh->high}), forget_all(object.surface);
  if (scene.floor) forget_all(scene.floor->surface);
  forget(scene.environment.picture);
  for (const char c : scene_text(scene, ".")) hash = mix_bits(hash + static_cast<unsigned char>(c));
  return fmt::format("{:016x}", hash);
}

StoredRender read_render(const fs::path& path) {
  std::map<std::string, std::string> notes = read_image_info(path).notes;
  const double paths = std::strtod(notes["camera_paths"].c_str(), nullptr);
  if (notes["render_format"] != kFormat || !(paths > 0)) {
    throw Error(
        "{}: is not a render that this milkink can merge. Make each with: milkink render SCENE -o NAME.exr --seed N",
        path);
  }
  StoredRender render{read_image(path), std::strtof(notes["exposure_ev"].c_str(), nullptr), paths, {}, notes["scene"]};
  for (const std::string_view seed : split(notes["seeds"], ' ')) render.seeds.emplace_back(seed);
  return render;
}

}  // namespace

StoredRender stored_render(const Scene& scene, const Rendering& rendering, uint64_t seed) {
  return {rendering.picture,
          scene.camera.exposure_ev,
          std::max(static_cast<double>(rendering.camera_paths), 1.0),
          {std::to_string(seed)},
          fingerprint(scene)};
}

void write_render(const fs::path& path, const StoredRender& render) {
  if (extension_of(path) != ".exr") return write_image(path, tone_map(render.radiance, render.exposure_ev));
  // Half floats end at 65,504, and a sun is brighter.
  const bool deep = std::any_of(render.radiance.pixels.begin(), render.radiance.pixels.end(),
                                [](vec3 p) { return p.r + p.g + p.b > 6e4F; });
  write_image(path, render.radiance,
              {.deep = deep,
               .notes = {{"render_format", kFormat},
                         {"exposure_ev", fmt::format("{}", render.exposure_ev)},
                         {"camera_paths", fmt::format("{}", render.camera_paths)},
                         {"seeds", fmt::format("{}", fmt::join(render.seeds, " "))},
                         {"scene", render.scene}}});
}

StoredRender merge_renders(const std::vector<fs::path>& paths) {
  StoredRender sum = read_render(paths.at(0));
  for (size_t i = 1; i < paths.size(); ++i) {
    const StoredRender next = read_render(paths[i]);
    if (next.scene != sum.scene || next.radiance.size() != sum.radiance.size()) {
      throw Error("{}: shows another scene, part or size than {}. Merge renders that differ only in --seed.", paths[i],
                  paths[0]);
    }
    for (const std::string& seed : next.seeds) {
      if (std::find(sum.seeds.begin(), sum.seeds.end(), seed) != sum.seeds.end()) {
        throw Error(
            "{}: has the seed {}, as an earlier file does, so it adds nothing. Give each render its own --seed.",
            paths[i], seed);
      }
      sum.seeds.push_back(seed);
    }
    sum.camera_paths += next.camera_paths;
    const auto share = static_cast<float>(next.camera_paths / sum.camera_paths);
    for (size_t k = 0; k < sum.radiance.pixels.size(); ++k)
      sum.radiance.pixels[k] = glm::mix(sum.radiance.pixels[k], next.radiance.pixels[k], share);
  }
  return sum;
}

}  // namespace milkink
