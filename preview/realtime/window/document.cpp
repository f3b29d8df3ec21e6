#include "preview/realtime/window/document.h"

#include <unistd.h>

#include <utility>

#include "core/base/text.h"
#include "preview/scene/scene_file.h"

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

std::vector<fs::path> materials_in(const fs::path& folder) {
  std::vector<fs::path> materials;
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
    // A material that is still being built has a hidden name.
    if (!entry.path().filename().string().starts_with('.') &&
        access((entry.path() / "material.toml").c_str(), R_OK) == 0) {
      materials.push_back(entry.path());
    }
  }
  std::sort(materials.begin(), materials.end(),
            [](const fs::path& a, const fs::path& b) { return natural_less(a.string(), b.string()); });
  return materials;
}

fs::path first_to_show(const fs::path& path) {
  if (path.filename() == "material.toml") return fs::absolute(path).parent_path();
  const std::vector<fs::path> inside = is_material(path) ? std::vector<fs::path>() : materials_in(path);
  return inside.empty() ? path : inside.front();
}

Document::Document(const fs::path& path, std::string studio, std::optional<ivec2> size)
    : scene(load_scene(first_to_show(path), studio, size)),
      first_camera(scene.camera),
      path_(fs::absolute(first_to_show(path)).lexically_normal()),
      studio_(std::move(studio)) {
  if (!path_.has_filename()) path_ = path_.parent_path();
  stamps_ = stamps();
}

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
    fresh = load_scene(path_, studio_, scene.camera.size);
    // Unless it is the camera that was edited.
    const View written = std::exchange(fresh.camera, scene.camera);
    if (scene_text({.camera = written}, {}) != scene_text({.camera = first_camera}, {})) fresh.camera = written;
    first_camera = written;
  } else {
    std::map<fs::path, std::shared_ptr<const Material>> rebuilt;
    for (size_t i = 0; i < fresh.vessels.size(); ++i) {
      if (before[i + 1] == stamps_[i + 1]) continue;
      auto& material = rebuilt[fresh.vessels[i].folder];
      if (!material) material = std::make_shared<const Material>(read_material(fresh.vessels[i].folder));
      take_material(fresh.vessels[i], material);
    }
  }
  scene = std::move(fresh);
  stamps_ = stamps();
  return true;
}

}  // namespace milkink
