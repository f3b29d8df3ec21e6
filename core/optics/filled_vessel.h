#pragma once

#include <functional>

#include "core/optics/wall.h"
#include "core/optics/wall_glow.h"

namespace milkink {

/// A vessel full of milk or ink under one lamp, as a camera sees it: the model that the physical recipe inverts.
/// The simulator photographs it, and `verify` compares it with real photographs.
class FilledVessel {
 public:
  /// `reflectance` is the layer's with the liquid behind it, and `liquid` is the liquid's own.
  FilledVessel(const Profile& outer, const Profile& layer, double wall_mm, double ior, Image reflectance, float liquid);

  /// The lamp's own light on the layer before the vessel turns, to be reused while the lamp stays put.
  Image direct_light(const Lamp& lamp) const;
  /// In its place, an irradiance of 1 everywhere.
  Image even_light() const { return {glow_.size().x, glow_.size().y, vec3(1)}; }
  /// All the light on the layer, in the vessel's own coordinates, once it has turned by `angle`.
  Image light_on_layer(const Image& direct, double angle) const;

  struct Sight {
    vec3 radiance{0};
    /// Differs between two rays that have an edge between them. 0 is a miss.
    int route = 0;
    vec2 uv{0};  // where it ended on the layer, if it did
  };
  static constexpr int kStraightToLayer = 4 + kLayerPart;

  /// Looks along a ray, in the vessel's frame. `beyond(origin, direction)` gives the radiance of what lies outside.
  Sight look(vec3 origin, vec3 direction, const Image& light, const std::function<vec3(vec3, vec3)>& beyond) const;

 private:
  Profile layer_;
  Wall wall_;
  Lathe lathe_;
  WallGlow glow_;
  Image reflectance_, coarse_reflectance_;
  float liquid_;
};

}  // namespace milkink
