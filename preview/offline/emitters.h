#pragma once

#include "preview/offline/ray.h"
#include "preview/offline/sampler.h"
#include "preview/scene/scene.h"

namespace milkink {

/// Light that reaches a point from one point of a source, if nothing is in the way.
struct Arrival {
  /// Towards the source.
  vec3 direction{0, 1, 0};
  float distance_mm = kNoHit;
  /// In W/m² head-on, over the density of the choice of point.
  vec3 irradiance{0};
};

/// One of the scene's lights, or what rises above the rest in its environment picture: a sun or a window.
struct Source {
  Light light;
  bool is_environment = false;
  /// Which share of the environment.
  int slice = 0;
  /// Right, up, and the way that it shines.
  mat3 frame{1};
  vec3 power{0};
  /// The sine of half a distant light's angle.
  float spread = 0;

  bool is_far() const { return is_environment || light.kind == LightKind::kDistant; }
};

/// What a camera's path may see of the sources.
struct Sight {
  /// Sources narrower than this, in radians, were counted at the last surface by a ray aimed at them.
  float counted_below = 0;
  /// Narrower ones are seen this wide with the same power, and no brighter than `brightest`: a tiny lamp that is found
  /// by chance at the end of many bounces would be a firefly.
  float least_width = 0, brightest = kNoHit;
};

/// The light that enters a scene. The sources are sampled, and the dim rest of the environment is met by chance.
class Emitters {
 public:
  /// The scene must outlive it.
  explicit Emitters(const Scene& scene);

  const std::vector<Source>& sources() const { return sources_; }

  Arrival arrival(const Source& source, vec3 point, vec2 u) const;
  /// A point of a near source that shines along about `direction`, and its intensity in W/sr along a direction.
  static vec3 point_on(const Source& source, vec3 direction, vec2 u);
  static vec3 intensity(const Source& source, vec3 direction);
  /// The source's angular radius from a point.
  static float width(const Source& source, vec3 point);

  /// The environment less its source.
  vec3 dim_radiance(vec3 direction) const;
  /// The radiance of the sources and the environment along a ray that is free for `distance_mm`.
  vec3 radiance(const Ray& ray, float distance_mm, const Sight& sight) const;

 private:
  void find_bright_environment();
  vec3 bright_part(vec3 radiance) const;

  const Environment& environment_;
  std::vector<Source> sources_;
  std::vector<int> visible_;
  float dim_limit_ = kNoHit;
  /// The environment's texels that hold bright light, and the running share of it.
  std::vector<int> bright_texels_;
  std::vector<double> bright_shares_;
};

}  // namespace milkink
