#pragma once

#include "core/image/colour.h"
#include "core/optics/fresnel.h"
#include "preview/offline/sampler.h"

namespace milkink {

/// How a surface scatters a path that arrives from one direction. It serves photons and the camera's paths alike,
/// because these carry radiance over n² (see core/optics/layer.glsl).
struct Bsdf {
  enum Law {
    kNone,     // no specular lobes
    kFixed,    // `mirror` and `clear` are the shares themselves
    kFresnel,  // they tint the two parts of Fresnel's split
    kSchlick,  // `mirror` is the reflectance head-on
  };

  /// Unit, on the side that the path came from.
  vec3 normal{0, 1, 0};
  /// The Lambertian shares, on this side and through to the other.
  vec3 diffuse{0}, backlight{0};
  vec3 mirror{0}, clear{0};
  Law law = kNone;
  /// Scales the reflection.
  float gloss = 1;
  /// The index beyond over the index on this side, and the latter.
  float eta = 1, ior = 1;
  /// GGX's roughness, or 0 for a smooth surface.
  float alpha = 0;
  /// Where the reflection is a coat over the diffuse lobe, its mean over the hemisphere.
  float coat_mean = 0;
};

struct SpecularShares {
  vec3 mirror, clear;
};

/// At a facet that is met at this cosine.
inline SpecularShares specular_shares(const Bsdf& bsdf, float cosine) {
  if (bsdf.law == Bsdf::kFresnel) {
    const float reflected = fresnel(cosine, bsdf.eta);
    return {bsdf.mirror * (bsdf.gloss * reflected), bsdf.clear * (1 - reflected)};
  }
  if (bsdf.law == Bsdf::kSchlick) {
    return {bsdf.gloss * glm::mix(bsdf.mirror, vec3(1), square(square(1 - cosine)) * (1 - cosine)), vec3(0)};
  }
  return {bsdf.mirror, bsdf.clear};
}

/// How much light at this cosine counts towards the diffuse lobe. Its mean over the hemisphere is 1.
inline float through_coat(const Bsdf& bsdf, float cosine) {
  if (bsdf.coat_mean == 0) return 1;
  return (1 - specular_shares(bsdf, std::clamp(cosine, 0.0F, 1.0F)).mirror.x) / (1 - bsdf.coat_mean);
}

struct Bounce {
  vec3 direction{0};
  /// The BSDF times the cosine over the density, or 0 if the path ends.
  vec3 weight{0};
  bool through = false;
};

/// The specular lobes of a facet with that normal, for a path that travels along `incoming`.
class Facet {
 public:
  Facet(const Bsdf& bsdf, vec3 normal, vec3 incoming)
      : normal_(normal),
        incoming_(incoming),
        cosine_(-glm::dot(incoming, normal)),
        eta_(bsdf.eta),
        shares_(specular_shares(bsdf, cosine_)) {}

  Bounce mirrored(float gain = 1) const { return {incoming_ + 2 * cosine_ * normal_, gain * shares_.mirror, false}; }
  Bounce refracted(float gain = 1) const {
    const float ratio = 1 / eta_, beyond = std::sqrt(std::max(0.0F, 1 - ratio * ratio * (1 - cosine_ * cosine_)));
    return {ratio * incoming_ + (ratio * cosine_ - beyond) * normal_, gain * shares_.clear, true};
  }
  bool has_both() const { return shares_.mirror != vec3(0) && shares_.clear != vec3(0); }
  Bounce sample(Sampler& sampler) const {
    const float mirror = max_channel(shares_.mirror), clear = max_channel(shares_.clear), both = mirror + clear;
    if (!(both > 0)) return {};
    return clear == 0 || (mirror > 0 && sampler.choose(mirror / both)) ? mirrored(both / mirror)
                                                                       : refracted(both / clear);
  }

 private:
  vec3 normal_, incoming_;
  float cosine_, eta_;
  SpecularShares shares_;
};

Bounce sample_rough(const Bsdf& bsdf, vec3 incoming, Sampler& sampler);

/// Follows the specular lobes alone.
inline Bounce sample_specular(const Bsdf& bsdf, vec3 incoming, Sampler& sampler) {
  if (bsdf.law == Bsdf::kNone) return {};
  return bsdf.alpha > 0 ? sample_rough(bsdf, incoming, sampler) : Facet(bsdf, bsdf.normal, incoming).sample(sampler);
}

/// Follows any lobe.
Bounce sample_any(const Bsdf& bsdf, vec3 incoming, Sampler& sampler);

/// The specular reflection at the roughness `alpha`, times the cosine of `outgoing`.
vec3 rough_reflection(const Bsdf& bsdf, float alpha, vec3 incoming, vec3 outgoing);

}  // namespace milkink
