#pragma once

#include "preview/scene/scene.h"

namespace milkink {

/// What the command line changes in a scene.
struct SceneOverrides {
  /// Takes the place of a scene file's floor, lights, environment and camera, unless it is empty.
  std::string studio;
  /// The picture's, which a studio frames its subject for.
  std::optional<ivec2> size;
  /// Stops to add.
  double exposure_ev = 0;
  /// For a camera that will move: see `read_maps`.
  std::optional<int> map_side;
};

/// A scene file, or a material's folder in a built-in studio.
Scene load_scene(const fs::path& material_or_scene, const SceneOverrides& overrides = {});

/// `file` names the text in errors, and relative paths start from its folder.
Scene parse_scene(std::string_view text, const fs::path& file);

/// Writes a file that `load_scene` reads as the same scene. Every vessel must have come from files.
void write_scene(const fs::path& file, const Scene& scene);

/// That file's text, with paths relative to `folder`.
std::string scene_text(const Scene& scene, const fs::path& folder);

/// What the file calls each value of these enums, in their order.
inline const std::vector<std::string> kFillingNames = {"empty", "water", "milk", "ink"};
inline const std::vector<std::string> kFinishNames = {"matte", "glossy", "metal", "glass"};
inline const std::vector<std::string> kShapeNames = {"sphere", "box", "cylinder", "torus", "knot"};
inline const std::vector<std::string> kLightNames = {"point", "spot", "area", "distant"};

constexpr int kSceneFormat = 1;

}  // namespace milkink
