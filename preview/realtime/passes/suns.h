#pragma once

#include "preview/scene/scene.h"

namespace milkink {

/// An environment picture with its suns and lamps taken out as distant lights, which cast sharp shadows. Together
/// they give the same light as the picture did.
struct Suns {
  std::shared_ptr<const Image> source, rest;
  /// For a strength of 1 and no rotation.
  std::vector<Light> lights;
};
Suns find_suns(std::shared_ptr<const Image> picture);

/// `suns` are those of the scene's environment picture.
Scene with_suns_as_lights(Scene scene, const Suns& suns);

/// The direction of a pixel of a latitude-longitude picture.
vec3 direction_of(ivec2 pixel, ivec2 size);

}  // namespace milkink
