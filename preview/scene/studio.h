#pragma once

#include "preview/scene/scene.h"

namespace milkink {

/// "sunlit" (the default), "gallery" and "lightbox".
const std::vector<std::string>& studio_names();

/// Gives the scene's vessels and objects a studio's floor, lights, environment and camera, scaled to fit them in a
/// picture of the size that its camera has.
Scene in_studio(Scene scene, const std::string& studio);

/// One vessel in a studio. `folder` is where the material is stored, which `write_scene` needs.
Scene studio_scene(Material material, const std::string& studio = "sunlit", const fs::path& folder = {});

/// A camera that looks along `direction` and holds all the points, with a margin, in a picture of the view's size.
View frame_points(View view, vec3 direction, const std::vector<vec3>& points);

}  // namespace milkink
