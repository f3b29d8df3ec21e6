#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/optics/glsl.h"
#include "core/optics/profile.h"

namespace milkink {

#include "core/optics/lathe.glsl"

/// A piece of a profile that is a quadric of revolution. With h = y - range.w, and the numbers of `quadric` as
/// (A, B, C, D), it is A r² + B h² + 2 C h + D = 0 where |range.x r² + range.y h + range.z| <= 1.
struct LatheSpan {
  vec4 quadric{0}, range{0};
  /// The length along the profile is dot(arc, (r, y, 1)).
  vec3 arc{0};
  /// Which of the lathe's profiles it belongs to.
  int part = 0;
  /// The least and the greatest (r, y).
  vec2 low{0}, high{0};
  /// The length along the profile at which it starts.
  float start_mm = 0;
};

struct LatheHit {
  float distance_mm = 0;
  vec3 point{0};
  /// The profile's own smooth unit normal, on its front: outwards on a rising wall, whichever side was hit.
  vec3 normal{0};
  /// The unit normal of the span that was hit. Step off the surface along it (see `Lathe::clearance_mm`).
  vec3 span_normal{0};
  float arc_mm = 0;
  /// The maps' v: 1 at the profile's first point and 0 at its last.
  float v = 0;
  int part = 0;
  bool from_front = false;

  vec2 uv() const { return {turn_of(point), v}; }
};

/// Profiles, open or closed, revolved about the Y axis and met by rays with no triangles. A hit lies within
/// `tolerance` times the vessel's size of the profile, and its normal is the profile's, so no join shows.
class Lathe {
 public:
  Lathe() = default;
  explicit Lathe(const Profile& profile, double tolerance = kTolerance) : Lathe(std::vector{profile}, tolerance) {}
  /// Several profiles in one search. Empty ones keep their number and are never hit. A rough profile that would need
  /// more than a few hundred spans is followed less closely.
  explicit Lathe(const std::vector<Profile>& parts, double tolerance = kTolerance);

  /// The nearest hit, from either side. `direction` has unit length.
  std::optional<LatheHit> intersect(const vec3& origin, const vec3& direction, float limit_mm = kNoHit) const;
  bool blocks(const vec3& origin, const vec3& direction, float limit_mm = kNoHit) const;

  /// The hit that a ray would make at a part's (u, v), from its front or its back.
  LatheHit surface_at(int part, vec2 uv, bool front) const;

  /// A ray that leaves a hit starts this far off it, along `span_normal`.
  float clearance_mm() const { return clearance_mm_; }
  /// The cylinder that holds it all.
  float radius_mm() const { return radius_mm_; }
  float bottom_mm() const { return bottom_mm_; }
  float top_mm() const { return top_mm_; }

  const std::vector<LatheSpan>& spans() const { return spans_; }
  /// A part's (r, y) normals at even steps from its first point to its last.
  const std::vector<vec2>& normals(int part) const { return parts_[part].normals; }

  static constexpr double kTolerance = 4e-5;
  /// A power of two: a span's number shares an integer with its distance.
  static constexpr size_t kMostSpans = 512;
  /// The spans again, a number to a row, for vector code. The padding keeps the rows in different sets of the cache.
  struct alignas(64) Rows {
    float rows[8][kMostSpans + 48];
    uint32_t count;
  };

 private:
  struct Part {
    std::vector<vec2> points, normals;
    float per_length = 0;
  };
  /// How far the ray goes before it is inside the bounding cylinder, or kNoHit.
  float distance_to_bounds(const vec3& origin, const vec3& direction) const;

  LatheHit hit_on(const LatheSpan& span, vec3 point) const;

  std::vector<LatheSpan> spans_;
  std::shared_ptr<const Rows> table_;
  std::vector<Part> parts_;
  float radius_mm_ = 0, bottom_mm_ = kNoHit, top_mm_ = -kNoHit, clearance_mm_ = 0;
};

}  // namespace milkink
