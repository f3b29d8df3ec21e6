#pragma once

#include "core/optics/lathe.h"

namespace milkink {

struct Ray {
  vec3 origin, direction;
};

struct Hit {
  static constexpr int kNothing = -2, kFloor = -1;

  /// A vessel's number, or after those an object's.
  int thing = kNothing;
  /// Of a vessel: a `Shells::Part`.
  int part = 0;
  float distance_mm = kNoHit;
  vec3 point;
  /// The smooth normal and the true one, both on the side that was hit.
  vec3 normal, face;
  bool front;
  /// Texture coordinates. On a vessel, v runs along the part's own profile.
  vec2 uv;
  /// The ways in which u and v grow, on an object.
  vec3 along_u, along_v;
  float clearance_mm;

  explicit operator bool() const { return thing != kNothing; }
  Ray leave(vec3 direction, bool through = false) const {
    return {point + face * (through ? -clearance_mm : clearance_mm), direction};
  }
};

}  // namespace milkink
