#pragma once

// What dragging does to the camera, the lights and the things. Places in the picture run from 0 to 1, from its top
// left corner, and the picture has the size of `camera`.

#include "preview/scene/scene.h"

namespace milkink {

/// Turns `position_mm` about `centre_mm`: anticlockwise seen from above, and upwards, but never over the pole.
vec3 swung(vec3 position_mm, vec3 centre_mm, vec2 angles_deg);

/// With a floor, the camera stops above it.
View orbited(View camera, vec2 angles_deg, bool above_floor);
/// What lies at the target's depth follows the pointer.
View panned(View camera, vec2 from, vec2 to);
/// Each step goes a tenth of the way to the target.
View zoomed(View camera, float steps, float scene_radius_mm);

/// Where a point is in the picture, unless it is behind the camera.
std::optional<vec2> place_of(const View& camera, vec3 point_mm);

/// How far `point_mm` must move to follow the pointer, at its own depth or else at its own height.
vec3 move_in_depth(const View& camera, vec3 point_mm, vec2 from, vec2 to);
vec3 move_on_level(const View& camera, vec3 point_mm, vec2 from, vec2 to);

/// The nearest vessel or object whose box lies under the pointer. Objects are numbered after the vessels.
struct Picked {
  int thing = 0;
  vec3 point_mm{0};
};
std::optional<Picked> pick(const Scene& scene, vec2 place);
Placement& placement_of(Scene& scene, int thing);

}  // namespace milkink
