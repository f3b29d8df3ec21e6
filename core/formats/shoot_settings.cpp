#include "core/formats/shoot_settings.h"

#include <map>

#include "core/base/files.h"
#include "core/formats/version.h"

namespace milkink {
namespace {

constexpr int kFormat = 1;

/// Calls `visit(table, key, value, least, most)` for every number of the file.
template <class Settings, class Visit>
void for_each_number(Settings& s, const Visit& visit) {
  visit("vessel", "height_mm", s.vessel.height_mm, 1, 10000);
  visit("vessel", "wall_mm", s.vessel.wall_mm, 0, 1000);
  visit("vessel", "ior", s.vessel.ior, 1, 4);
  visit("turntable", "step_deg", s.turntable.step_deg, -90, 90);
  visit("camera", "focal_px", s.camera.focal_px, 50, 1e6);
  visit("camera", "distance_mm", s.camera.distance_mm, 10, 1e5);
  visit("camera", "height_mm", s.camera.height_mm, -1e5, 1e5);
  visit("camera", "pitch_deg", s.camera.pitch_deg, -60, 60);
  visit("lamp", "azimuth_deg", s.lamp.azimuth_deg, -180, 180);
  visit("lamp", "elevation_deg", s.lamp.elevation_deg, -90, 90);
  visit("lamp", "distance_mm", s.lamp.distance_mm, 10, 1e9);
  visit("lamp", "radius_mm", s.lamp.radius_mm, 0, 1e4);
  visit("card", "reflectance", s.card.reflectance, 0.01, 1);
  visit("milk", "reflectance", s.milk.reflectance, 0.1, 1);
}

}  // namespace

ShootSettings parse_shoot_settings(const Toml& file) {
  ShootSettings settings;
  for_each_number(settings, [&](const char* table, const char* key, std::optional<double>& value, double least,
                                double most) { value = file.table(table).number(key, least, most); });
  if (settings.turntable.step_deg == 0.0) throw file.table("turntable").error("step_deg", "must not be 0.");
  settings.vessel.profile = file.table("vessel").path("profile");
  settings.camera.calibration = file.table("camera").path("calibration");
  if (const auto rect = file.table("card").numbers("rect_px", 4)) {
    const glm::ivec4 v(glm::clamp(glm::dvec4((*rect)[0], (*rect)[1], (*rect)[2], (*rect)[3]), -1.0, 1e6));
    if (v.x < 0 || v.y < 0 || v.z < 1 || v.w < 1) {
      throw file.table("card").error("rect_px", "must be [x, y, width, height] in pixels, from the top left.");
    }
    settings.card.rect_px = Rect{v.x, v.y, v.z, v.w};
  }
  return settings;
}

ShootSettings read_shoot_settings(const fs::path& shoot) {
  const fs::path path = find_entry(shoot, "shoot.toml");
  if (path.empty()) {
    // Notepad adds this ending and Explorer hides it. Building without the settings would be a wrong result.
    if (const fs::path hidden = find_entry(shoot, "shoot.toml.txt"); !hidden.empty()) {
      throw Error("{}: has an extra .txt in its name. Rename it to shoot.toml.", hidden);
    }
    return {};
  }
  const Toml file = Toml::read(path);
  check_format_version(file, kFormat);
  ShootSettings settings = parse_shoot_settings(file);
  file.reject_unknown_keys();
  return settings;
}

ShootSettings with_defaults(ShootSettings settings, const ShootSettings& defaults) {
  std::vector<std::optional<double>> numbers;
  for_each_number(defaults, [&](auto, auto, const auto& value, auto, auto) { numbers.push_back(value); });
  const auto fill = [](auto& value, const auto& fallback) { value = value ? value : fallback; };
  size_t next = 0;
  for_each_number(settings, [&](auto, auto, auto& value, auto, auto) { fill(value, numbers[next++]); });
  fill(settings.vessel.profile, defaults.vessel.profile);
  fill(settings.camera.calibration, defaults.camera.calibration);
  fill(settings.card.rect_px, defaults.card.rect_px);
  return settings;
}

void write_shoot_settings(const fs::path& shoot, const ShootSettings& settings) {
  std::map<std::string, std::string> tables;
  for_each_number(settings,
                  [&](const char* table, const char* key, const std::optional<double>& value, double, double) {
                    if (value) tables[table] += fmt::format("{} = {:.9g}\n", key, *value);
                  });
  const auto add_path = [&](const char* table, const char* key, const std::optional<fs::path>& path) {
    if (path) tables[table] += fmt::format("{} = {}\n", key, toml_quote(fs::proximate(*path, shoot).string()));
  };
  add_path("vessel", "profile", settings.vessel.profile);
  add_path("camera", "calibration", settings.camera.calibration);
  if (const auto& rect = settings.card.rect_px) {
    tables["card"] += fmt::format("rect_px = [{}, {}, {}, {}]\n", rect->x, rect->y, rect->width, rect->height);
  }
  std::string text = fmt::format("format = {}\n", kFormat);
  for (const auto& [name, keys] : tables) text += fmt::format("\n[{}]\n{}", name, keys);
  const fs::path existing = find_entry(shoot, "shoot.toml");
  write_file(existing.empty() ? shoot / "shoot.toml" : existing, text);
}

}  // namespace milkink
