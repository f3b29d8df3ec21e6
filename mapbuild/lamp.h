#pragma once

#include "mapbuild/lighting.h"

namespace milkink {

struct LampFit {
  Lamp lamp;  // in the frame of the room
  bool given = false;
  /// The lamp's irradiance on the grey card, which stands in the plane of the axis and faces the camera.
  double on_card = 1;
};

/// The lamp of shoot.toml. Failing that, the one that would make the brightest highlight, or else the shading.
LampFit find_lamp(const Shoot& shoot, RigFit& fit, const Profile& layer, const Lighting& lighting);

/// Notes a highlight on the centre line, with how far to move the lamp.
void advise_on_highlights(const Lighting& lighting, Findings& findings);

}  // namespace milkink
