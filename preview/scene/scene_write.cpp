#include "core/base/files.h"
#include "core/base/toml.h"
#include "preview/scene/scene_file.h"
#include "preview/scene/texture.h"

namespace milkink {
namespace {

/// Gathers the text of a scene file. Paths are written relative to its folder.
class Writer {
 public:
  explicit Writer(fs::path folder) : folder_(std::move(folder)) {}

  const std::string& text() const { return text_; }
  void heading(std::string_view name) { text_ += fmt::format("\n{}\n", name); }

  void put(std::string_view key, float value) { line(key, fmt::format("{}", value)); }
  void put(std::string_view key, vec2 value) { line(key, fmt::format("[{}, {}]", value.x, value.y)); }
  void put(std::string_view key, vec3 value) { line(key, fmt::format("[{}, {}, {}]", value.x, value.y, value.z)); }
  void put(std::string_view key, const fs::path& path) {
    if (!path.empty()) line(key, toml_quote(fs::proximate(fs::absolute(path), folder_).string()));
  }
  void put(std::string_view key, const Texture& texture) {
    if (texture.source.starts_with(kBuiltin)) return line(key, toml_quote(texture.source));
    put(key, fs::path(texture.source));
  }
  template <class Enum>
  void put(std::string_view key, Enum value, const std::vector<std::string>& names) {
    line(key, toml_quote(names[static_cast<int>(value)]));
  }
  void line(std::string_view key, std::string_view value) { text_ += fmt::format("{} = {}\n", key, value); }

 private:
  fs::path folder_;
  std::string text_;
};

void put_placement(Writer& out, const Placement& placement) {
  out.put("position_mm", placement.position_mm);
  out.put("rotation_deg", placement.rotation_deg);
  out.put("scale", placement.scale);
}

void put_surface(Writer& out, const Surface& surface) {
  out.put("finish", surface.finish, kFinishNames);
  out.put("colour", surface.colour);
  out.put("roughness", surface.roughness);
  out.put("ior", surface.ior);
  out.put("reflectance", surface.reflectance);
  out.put("texture", surface.texture);
  out.put("normal_map", surface.normal_map);
  out.put("specular_map", surface.specular_map);
  out.put("tiles", surface.tiles);
}

void put_vessel(Writer& out, const Vessel& vessel) {
  out.heading("[[vessel]]");
  out.put("material", vessel.folder);
  out.put("outer", vessel.outer_file);
  out.put("layer", vessel.layer_file);
  out.put("diffuse", vessel.diffuse_file);
  out.put("transmission", vessel.transmission_file);
  out.put("reflection", vessel.reflection_file);
  put_placement(out, vessel.placement);
  out.put("ior", vessel.ior);
  out.put("abbe", vessel.abbe);
  out.put("roughness", vessel.roughness);
  out.put("absorption_per_mm", vessel.absorption_per_mm);
  out.put("backlight", vessel.backlight);
  if (vessel.wall_mm) out.put("wall_mm", *vessel.wall_mm);
  out.line("fused", vessel.fused ? "true" : "false");
  out.put("filling", vessel.filling, kFillingNames);
  out.put("fill", vessel.fill);
}

void put_object(Writer& out, const Object& object) {
  out.heading("[[object]]");
  if (object.shape == Shape::kFile) {
    out.put("mesh", object.file);
  } else {
    out.put("shape", object.shape, kShapeNames);
    out.put("size_mm", object.size_mm);
    out.line("triangles", std::to_string(object.triangles));
  }
  put_placement(out, object.placement);
  put_surface(out, object.surface);
}

void put_light(Writer& out, const Light& light) {
  out.heading("[[light]]");
  out.put("kind", light.kind, kLightNames);
  out.put("position_mm", light.position_mm);
  out.put("target_mm", light.target_mm);
  out.put("colour", light.colour);
  out.put("strength", light.strength);
  if (light.kind == LightKind::kPoint || light.kind == LightKind::kSpot) out.put("radius_mm", light.radius_mm);
  if (light.kind == LightKind::kSpot || light.kind == LightKind::kDistant) out.put("angle_deg", light.angle_deg);
  if (light.kind == LightKind::kSpot) out.put("softness", light.softness);
  if (light.kind == LightKind::kArea) out.put("size_mm", light.size_mm);
  if (light.orbit_deg_per_s != 0) out.put("orbit_deg_per_s", light.orbit_deg_per_s);
  if (light.bob_mm != 0) out.put("bob_mm", light.bob_mm);
}

void put_environment(Writer& out, const Environment& environment) {
  out.heading("[environment]");
  out.put("picture", environment.picture);
  out.put("zenith", environment.zenith);
  out.put("horizon", environment.horizon);
  out.put("ground", environment.ground);
  out.put("strength", environment.strength);
  out.put("rotation_deg", environment.rotation_deg);
}

void put_camera(Writer& out, const View& view) {
  out.heading("[camera]");
  out.put("position_mm", view.position_mm);
  out.put("target_mm", view.target_mm);
  out.put("up", view.up);
  out.put("fov_deg", view.fov_deg);
  out.put("aperture_mm", view.aperture_mm);
  out.put("focus_mm", view.focus_mm);
  out.put("exposure_ev", view.exposure_ev);
  out.put("size", vec2(view.size));
}

}  // namespace

std::string scene_text(const Scene& scene, const fs::path& folder) {
  Writer out(folder);
  out.line("format", std::to_string(kSceneFormat));
  put_camera(out, scene.camera);
  put_environment(out, scene.environment);
  if (scene.floor) {
    out.heading("[floor]");
    out.put("low_mm", scene.floor->low_mm);
    out.put("high_mm", scene.floor->high_mm);
    put_surface(out, scene.floor->surface);
  }
  for (const Light& light : scene.lights) put_light(out, light);
  for (const Vessel& vessel : scene.vessels) put_vessel(out, vessel);
  for (const Object& object : scene.objects) put_object(out, object);
  return out.text();
}

void write_scene(const fs::path& file, const Scene& scene) {
  for (const Vessel& vessel : scene.vessels) {
    if (vessel.folder.empty() && vessel.outer_file.empty()) {
      throw Error("{}: a vessel's material is in no folder, so the scene cannot name it. Save the material first.",
                  file);
    }
  }
  write_file(file, scene_text(scene, fs::absolute(file).parent_path()));
}

}  // namespace milkink
