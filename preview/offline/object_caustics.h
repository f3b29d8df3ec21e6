#pragma once

#include "preview/offline/irradiance_map.h"
#include "preview/offline/photon_cloud.h"

namespace milkink {

class World;

/// Photons that land on objects, kept for a rasteriser by their direction from the middle of the glass. That covers
/// the pedestals and walls round a vessel in one picture, but not the sides that face away from it.
class ObjectCaustics {
 public:
  /// u is `turn_of` a unit direction from `centre_mm`, and v is (1 - y) / 2.
  struct Maps {
    vec3 centre_mm{0};
    /// In W/m². Empty if nothing has landed.
    Image irradiance;
    /// The distances between which the nearest object lies. What is hidden behind that gets no photons.
    Grid<vec2> reach_mm;
  };

  /// The world must outlive it.
  explicit ObjectCaustics(const World& world);

  /// `half` is as in `IrradianceMap::add`.
  void add(const PhotonCloud::Landing& landing, float half);
  Maps resolve(long photons) const;

 private:
  const World& world_;
  vec3 centre_mm_;
  IrradianceMap map_;
  Grid<vec2> reach_mm_;
};

}  // namespace milkink
