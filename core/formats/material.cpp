#include "core/formats/material.h"

#include <array>

#include "core/base/files.h"
#include "core/base/parallel.h"
#include "core/formats/profile_csv.h"
#include "core/formats/version.h"
#include "core/image/read.h"
#include "core/image/write.h"

namespace milkink {
namespace {

constexpr int kFormat = 1;
constexpr int kLookPixels = 2048;

constexpr std::array kMaps = {std::pair{"diffuse", &Material::diffuse},
                              std::pair{"transmission", &Material::transmission},
                              std::pair{"reflection", &Material::reflection}};

}  // namespace

bool is_material(const fs::path& folder) { return fs::is_regular_file(folder / "material.toml"); }

Material read_material_settings(const fs::path& folder) {
  if (!is_material(folder)) {
    throw Error("{}: is not a material (it has no material.toml). Build one from a shoot with `milkink mapbuild`.",
                folder);
  }
  const Toml file = Toml::read(folder / "material.toml");
  check_format_version(file, kFormat);
  Material material;
  const Toml optics = file.table("optics");
  material.ior = optics.number("ior", 1, 4).value_or(material.ior);
  material.wall_mm = optics.number("wall_mm", 0, 1000).value_or(material.wall_mm);
  material.backlight = optics.number("backlight", 0, 1).value_or(material.backlight);
  material.opaque = optics.boolean("opaque").value_or(material.opaque);
  for (const auto& [key, value] : file.table("made").entries()) material.made[key] = value;
  file.reject_unknown_keys();
  return material;
}

Material read_material_without_maps(const fs::path& folder) {
  Material material = read_material_settings(folder);
  material.outer = read_profile(folder / "outer.csv");
  material.layer = read_profile(folder / "layer.csv");
  return material;
}

Material read_material(const fs::path& folder) {
  Material material = read_material_without_maps(folder);
  parallel_for(kMaps.size(),
               [&](int i) { material.*kMaps[i].second = read_image(folder / fmt::format("{}.exr", kMaps[i].first)); });
  return material;
}

void write_material(const fs::path& folder, const Material& material) {
  write_material(folder, material,
                 {rows_of(material.diffuse), rows_of(material.transmission), rows_of(material.reflection)});
}

std::array<Image, 3> write_material(const fs::path& folder, const Material& material, const MapRows& maps) {
  std::string text =
      fmt::format("format = {}\n\n[optics]\nopaque = {}\nior = {}\nwall_mm = {:.3f}\nbacklight = {}\n\n[made]\n",
                  kFormat, material.opaque, material.ior, material.wall_mm, material.backlight);
  for (const auto& [key, value] : material.made) text += fmt::format("{} = {}\n", key, toml_quote(value));
  write_profile(folder / "outer.csv", material.outer);
  write_profile(folder / "layer.csv", material.layer);
  std::array<Image, 3> looks;
  parallel_for(kMaps.size(), [&](int i) { looks[i] = write_map(folder, kMaps[i].first, maps[i]); });
  write_file(folder / "material.toml", text);
  return looks;
}

Image write_map(const fs::path& folder, const std::string& name, const ImageRows& map) {
  Image look = write_exr_rows(folder / (name + ".exr"), map, kLookPixels);
  write_image(folder / (name + ".png"), look);
  return look;
}

}  // namespace milkink
