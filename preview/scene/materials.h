#pragma once

// Materials as the renderers and the exports read them. A camera's maps take gigabytes and a picture shows a fraction
// of their detail, so they are reduced as they are read.

#include "preview/scene/scene.h"

namespace milkink {

/// The materials in a folder, in natural order. Anything but a folder has none.
std::vector<fs::path> materials_in(const fs::path& folder);

/// What a material's folder or a scene file is called, however the path spells it.
std::string name_of(const fs::path& material_or_scene);

/// Reads the maps, halved as often as leaves their longer side at least `least_side` pixels.
void read_maps(const fs::path& folder, int least_side, Material& material, bool with_reflection = true);

/// Does so for each vessel whose material is from a folder and has no maps yet. By default they are kept somewhat finer
/// than the scene's camera can see.
void read_maps(Scene& scene, std::optional<int> least_side);

}  // namespace milkink
