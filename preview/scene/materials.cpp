#include "preview/scene/materials.h"

#include <unistd.h>

#include <map>

#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/image/read.h"

namespace milkink {
namespace {

/// A wall magnifies its layer, and a shadow may too.
constexpr double kTexelsAPixel = 1.5;
/// What a vessel that is far away or out of sight keeps, for its shadow.
constexpr double kLeastSide = 1024;

int side_seen(const Vessel& vessel, const View& camera) {
  const Bounds box = bounds_of(vessel);
  const float distance_mm =
      std::min(glm::distance(camera.position_mm, glm::clamp(camera.position_mm, box.low, box.high)),
               glm::distance(camera.position_mm, camera.target_mm));
  const Profile& layer = vessel.material->layer;
  const double side_mm = vessel.placement.scale * std::max(kTurn * layer.max_radius_mm(), layer.length_mm());
  return static_cast<int>(
      std::clamp(kTexelsAPixel * side_mm / (distance_mm * pixel_angle_of(camera)), kLeastSide, 1e6));
}

}  // namespace

std::vector<fs::path> materials_in(const fs::path& folder) {
  std::vector<fs::path> materials;
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
    // A material that is still being built has a hidden name.
    if (!entry.path().filename().string().starts_with('.') &&
        access((entry.path() / "material.toml").c_str(), F_OK) == 0) {
      materials.push_back(entry.path());
    }
  }
  std::sort(materials.begin(), materials.end(),
            [](const fs::path& a, const fs::path& b) { return natural_less(a.string(), b.string()); });
  return materials;
}

std::string name_of(const fs::path& material_or_scene) {
  const fs::path path = (fs::absolute(material_or_scene) / "").lexically_normal().parent_path();
  return fs::is_regular_file(path) ? path.stem() : path.filename();
}

void read_maps(const fs::path& folder, int least_side, Material& material, bool with_reflection) {
  const std::array maps = {std::pair{"diffuse.exr", &material.diffuse},
                           std::pair{"transmission.exr", &material.transmission},
                           std::pair{"reflection.exr", &material.reflection}};
  parallel_for(with_reflection ? 3 : 2,
               [&](int i) { *maps[i].second = read_reduced(folder / maps[i].first, least_side).pixels; });
}

void read_maps(Scene& scene, std::optional<int> least_side) {
  std::map<fs::path, std::vector<Vessel*>> lacking;
  for (Vessel& vessel : scene.vessels) {
    if (!vessel.folder.empty() && vessel.material->diffuse.empty()) lacking[vessel.folder].push_back(&vessel);
  }
  for (const auto& [folder, vessels] : lacking) {
    int seen = 0;
    for (const Vessel* vessel : vessels) seen = std::max(seen, side_seen(*vessel, scene.camera));
    const auto material = std::make_shared<Material>(*vessels.front()->material);
    read_maps(folder, least_side.value_or(seen), *material);
    for (Vessel* vessel : vessels) vessel->material = material;
  }
}

}  // namespace milkink
