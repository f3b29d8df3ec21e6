#pragma once

#include "preview/scene/scene.h"

namespace milkink {

/// The surfaces of a vessel, closed at lip and base, in its own unscaled millimetres. Give `parts()` to a `Lathe`.
struct Shells {
  enum Part { kGlass, kLayer, kLiquid };

  /// The bare faces of the wall, with the glass at their back: from the axis along the underside, up the outside and
  /// over the lip. With a fused layer it ends there, and otherwise it goes down the inside to the axis. An opaque
  /// vessel has none.
  Profile glass;
  /// From the axis across the bottom and up to the lip, with the cavity at its back. Plain glass has none.
  Profile layer;
  /// The top of the filling, if there is one, from the wall to the axis, with the liquid at its back.
  Profile liquid;
  /// The layer has glass at its front. Otherwise it has what fills the cavity on both sides.
  bool fused = false;
  /// The glass's v at its highest point, below which it faces the cavity. It is 0 where the layer is that face.
  float lip_v = 0;
  /// The height of the liquid, or far below the vessel.
  float level_mm = -1e30F;
  /// Where the layer's own v is `v` (1 on the axis and 0 at the lip), the maps' v is `map_v.x + map_v.y * v`. Clamp
  /// it: the bottom, which no camera saw, takes the maps' last row.
  vec2 map_v{0, 1};

  std::vector<Profile> parts() const { return {glass, layer, liquid}; }
};

/// An outer profile that starts and ends on the axis is taken as the whole wall, and its layer as a free sheet.
Shells shells_of(const Vessel& vessel);

/// The layer's own v where it is nearest to a point (r, y), which is what shows through the wall from straight ahead.
float layer_v_near(const Shells& shells, dvec2 point);

/// A filling's index. Milk and ink are opaque, and reflect `liquid_reflectance` as Lambertians.
constexpr float liquid_ior(Filling filling) { return filling == Filling::kEmpty ? 1.0F : 1.333F; }
constexpr bool is_opaque(Filling filling) { return filling == Filling::kMilk || filling == Filling::kInk; }
constexpr float liquid_reflectance(Filling filling) { return filling == Filling::kMilk ? 0.85F : 0.0F; }

}  // namespace milkink
