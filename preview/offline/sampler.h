#pragma once

#include <algorithm>
#include <array>

#include "core/base/math.h"
#include "core/base/random.h"

namespace milkink {

constexpr auto kPiF = static_cast<float>(kPi);

using SobolPoint = std::array<float, 8>;

/// A point of Sobol's sequence in eight dimensions. Each seed scrambles the sequence in its own way.
SobolPoint sobol_point(uint32_t index, uint32_t seed);

/// Reorders indices so that each aligned run of a power of two stays one.
uint32_t shuffle_index(uint32_t index, uint32_t seed);

/// The random numbers of one path. Paths with one seed and successive indices fill the space of paths evenly.
class Sampler {
 public:
  Sampler(uint32_t index, uint64_t seed)
      : first_(sobol_point(index, static_cast<uint32_t>(seed))), random_(seed, index), index_(index), seed_(seed) {}

  /// Where or which way the path starts: the most even pair.
  vec2 start() const { return {first_[0], first_[1]}; }
  /// The point of a light that a photon leaves, or of the lens that a camera's path leaves.
  vec2 source() const { return {first_[3], first_[4]}; }
  float wavelength() const { return first_[7]; }

  /// True with that probability. All of a path's choices divide one number between them, so that a bundle of paths
  /// splits at every surface in nearly the exact shares.
  bool choose(float probability) {
    float& u = first_[2];
    const bool chosen = u < probability;
    const float share = chosen ? probability : 1 - probability;
    u = std::min((chosen ? u : u - probability) / share, 0.99999994F);
    precision_ *= share;
    if (precision_ < 1e-3F) u = random_.uniform(), precision_ = 1;
    return chosen;
  }

  /// Two more numbers. The first few pairs are spread evenly too.
  vec2 pair();
  float uniform() { return random_.uniform(); }

 private:
  SobolPoint first_;
  Random random_;
  uint32_t index_;
  uint64_t seed_;
  float precision_ = 1;
  int pairs_ = 0;
};

/// Columns: two tangents and the unit normal (Duff and others, "Building an orthonormal basis, revisited", 2017).
inline mat3 frame_about(vec3 n) {
  const float sign = std::copysign(1.0F, n.z), a = -1 / (sign + n.z), b = n.x * n.y * a;
  return {{1 + sign * n.x * n.x * a, sign * b, -sign * n.x}, {b, sign + n.y * n.y * a, -n.y}, n};
}

/// From the unit square to the unit disc, keeping areas and neighbours (Shirley and Chiu, 1997).
inline vec2 on_disc(vec2 u) {
  const vec2 p = 2.0F * u - 1.0F;
  const bool wide = std::abs(p.x) > std::abs(p.y);
  const float radius = wide ? p.x : p.y;
  const float angle = radius == 0 ? 0 : kPiF / 4 * (wide ? p.y : p.x) / radius, a2 = angle * angle;
  // Within an eighth of a turn, four terms of the sine's series are as exact as a float.
  const float sine = angle * (1 - a2 / 6 * (1 - a2 * 0.05F * (1 - a2 * (1.0F / 42)))),
              cosine = std::sqrt(1 - sine * sine);
  return radius * (wide ? vec2(cosine, sine) : vec2(sine, cosine));
}

/// With a density of cos θ / π about the normal.
inline vec3 cosine_direction(vec3 normal, vec2 u) {
  const vec2 disc = on_disc(u);
  return frame_about(normal) * vec3(disc, std::sqrt(std::max(1e-8F, 1 - glm::dot(disc, disc))));
}

inline vec3 any_direction(vec2 u) {
  const float y = 1 - 2 * u.x, r = std::sqrt(std::max(0.0F, 1 - y * y));
  return {r * std::sin(2 * kPiF * u.y), y, r * std::cos(2 * kPiF * u.y)};
}

}  // namespace milkink
