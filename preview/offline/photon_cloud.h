#pragma once

#include <vector>

#include "preview/offline/ray.h"

namespace milkink {

/// One pass's photons on surfaces that have no coordinates of their own, gathered within a radius. The radius shrinks
/// from pass to pass (Knaus and Zwicker, "Progressive photon mapping: a probabilistic approach", 2011).
class PhotonCloud {
 public:
  struct Landing {
    vec3 point, normal, power;
    int surface;
  };
  /// A number for each side of each part of each thing.
  static int surface_of(const Hit& hit) { return 8 * hit.thing + 2 * hit.part + (hit.front ? 1 : 0); }

  PhotonCloud() = default;
  /// Each power counts `scale` times.
  PhotonCloud(const std::vector<Landing>& landings, float radius_mm, float scale);

  /// From the photons that hit the same side of the same surface, facing the same way.
  vec3 irradiance(const Hit& hit) const;

 private:
  size_t bucket_of(glm::ivec3 cell) const;

  std::vector<Landing> landings_;
  std::vector<unsigned> starts_;
  float radius_mm_ = 1, scale_ = 0;
};

}  // namespace milkink
