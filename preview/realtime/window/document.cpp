#include "preview/realtime/window/document.h"

#include <utility>

#include "preview/scene/materials.h"

namespace milkink {
namespace {

fs::file_time_type stamp_of(const fs::path& file) {
  std::error_code absent;
  return fs::last_write_time(file, absent);
}

/// Keeps what the user has set, and takes the rest from the rebuilt material.
void take_material(Vessel& vessel, const std::shared_ptr<const Material>& material) {
  if (vessel.ior == static_cast<float>(vessel.material->ior)) vessel.ior = static_cast<float>(material->ior);
  if (vessel.backlight == static_cast<float>(vessel.material->backlight)) {
    vessel.backlight = static_cast<float>(material->backlight);
  }
  vessel.material = material;
}

}  // namespace

fs::path first_to_show(const fs::path& path) {
  if (path.filename() == "material.toml") return fs::absolute(path).parent_path();
  const std::vector<fs::path> inside = is_material(path) ? std::vector<fs::path>() : materials_in(path);
  return inside.empty() ? path : inside.front();
}

Document::Document(const fs::path& path, SceneOverrides overrides)
    : scene(load_scene(first_to_show(path), overrides)),
      first_camera(scene.camera),
      path_((fs::absolute(first_to_show(path)) / "").lexically_normal().parent_path()),
      overrides_(std::move(overrides)),
      stamps_(stamps()) {}

std::optional<fs::path> Document::neighbour(int steps) const {
  const std::vector<fs::path> materials = materials_in(path_.parent_path());
  const auto here = std::find(materials.begin(), materials.end(), path_);
  if (here == materials.end() || materials.size() < 2) return {};
  return materials[wrap(static_cast<int>(here - materials.begin()) + steps, static_cast<int>(materials.size()))];
}

Document::Stamps Document::stamps() const {
  Stamps stamps = {stamp_of(fs::is_regular_file(path_) ? path_ : fs::path())};
  for (const Vessel& vessel : scene.vessels) {
    stamps.push_back(stamp_of(vessel.folder.empty() ? fs::path() : vessel.folder / "material.toml"));
  }
  return stamps;
}

bool Document::reload_changed() {
  const Stamps before = std::exchange(stamps_, stamps());
  if (before == stamps_) return false;
  Scene fresh = scene;
  if (before.front() != stamps_.front()) {
    overrides_.size = first_camera.size;
    fresh = load_scene(path_, overrides_);
    // Unless it is the camera that was edited.
    const View written = std::exchange(fresh.camera, scene.camera);
    if (scene_text({.camera = written}, {}) != scene_text({.camera = first_camera}, {})) fresh.camera = written;
    first_camera = written;
  } else {
    std::map<fs::path, std::shared_ptr<const Material>> rebuilt;
    for (size_t i = 0; i < fresh.vessels.size(); ++i) {
      if (before[i + 1] == stamps_[i + 1]) continue;
      auto& material = rebuilt[fresh.vessels[i].folder];
      if (!material) material = std::make_shared<const Material>(read_material_without_maps(fresh.vessels[i].folder));
      take_material(fresh.vessels[i], material);
    }
    read_maps(fresh, overrides_.map_side);
  }
  scene = std::move(fresh);
  if (before.front() != stamps_.front()) {
    // It may have other vessels now. The file keeps its stamp from before it was read, so a later save is not missed.
    const fs::file_time_type read_at = stamps_.front();
    stamps_ = stamps();
    stamps_.front() = read_at;
  }
  return true;
}

}  // namespace milkink
