#pragma once

#include "preview/offline/emitters.h"
#include "preview/offline/world.h"

namespace milkink {

struct Emission {
  Ray ray;
  /// In W/m² times mm², as if it were the only photon.
  vec3 power;
  /// The thing that it was aimed at, or none for all targets at once.
  std::optional<int> thing;

  /// Another beam carries the light that meets anything else first.
  bool may_meet_first(const World& world, const Hit& hit) const {
    return thing ? hit.thing == *thing : world.is_target(hit.thing);
  }
};

/// Aims photons from each source at each thing that can focus light. Both must outlive it.
class Beams {
 public:
  Beams(const World& world, const Emitters& lights);

  bool empty() const { return beams_.empty(); }
  Emission emit(const Sampler& sampler) const;

 private:
  /// A rectangle through the target, across the light's way, that every ray from the source to the target crosses.
  struct Beam {
    const Source* source = nullptr;
    /// A thing, or any target when there are too many to aim at each.
    std::optional<int> thing;
    vec3 centre{0};
    float radius_mm = 0;
    mat3 frame{1};
    vec2 low{0}, size{0};
    /// There is no such rectangle: the source is beside the target, or all around it.
    bool open = true;
  };

  static Beam aim(const Source& source, std::optional<int> thing, const std::vector<vec3>& hull);
  std::pair<Ray, vec3> launch(const Beam& beam, vec2 across, vec2 on_source) const;

  const World& world_;
  const Emitters& lights_;
  std::vector<Beam> beams_;
  /// The running share of the photons, from 0.
  std::vector<double> shares_;
  Bounds bounds_;
};

}  // namespace milkink
