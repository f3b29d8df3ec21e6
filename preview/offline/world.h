#pragma once

#include "preview/offline/box_tree.h"
#include "preview/offline/bsdf.h"
#include "preview/offline/layer_maps.h"
#include "preview/offline/objects.h"
#include "preview/scene/shells.h"

namespace milkink {

/// A path stops after this many specular bounces in a row.
constexpr int kMostBounces = 64;

struct Path {
  Ray ray;
  vec3 weight{1};
  /// It has met glass with dispersion, and is now of one wavelength.
  bool dispersed = false;

  /// Takes a bounce. A path lighter than `least` goes on at that weight or not at all. False if it ends.
  bool follow(const Hit& hit, const Bounce& bounce, float least, Sampler& sampler) {
    weight *= bounce.weight;
    const float heaviest = max_channel(weight);
    if (!(heaviest >= least)) {
      if (!(heaviest > 0) || !sampler.choose(heaviest / least)) return false;
      weight *= least / heaviest;
    }
    // A step of Newton's method keeps the direction's length from drifting.
    ray = hit.leave(bounce.direction * (1.5F - 0.5F * glm::dot(bounce.direction, bounce.direction)), bounce.through);
    return true;
  }
};

/// A vessel, ready for rays.
struct Body {
  Shells shells;
  Lathe lathe;
  std::shared_ptr<const LayerMaps> maps;
  mat3 rotation{1};
  bool turned = false;

  vec2 map_uv(vec2 uv) const { return {uv.x, shells.map_v.x + shells.map_v.y * uv.y}; }
};

/// The surfaces of a scene: where rays meet them, and how they scatter.
class World {
 public:
  explicit World(Scene scene);

  const Scene& scene() const { return scene_; }
  const std::vector<Body>& bodies() const { return bodies_; }
  int thing_count() const { return static_cast<int>(bodies_.size() + scene_.objects.size()); }
  bool is_vessel(int thing) const { return thing >= 0 && thing < std::ssize(bodies_); }
  bool is_layer(const Hit& hit) const { return is_vessel(hit.thing) && hit.part == Shells::kLayer; }

  /// Photons are aimed at vessels, and at objects that can focus light. Other paths carry the light that meets
  /// anything else first.
  bool is_target(int thing) const;
  /// Points whose hull holds the thing.
  std::vector<vec3> hull(int thing) const;

  void intersect(const Ray& ray, Hit& hit) const;
  Hit intersect(const Ray& ray) const {
    Hit hit;
    intersect(ray, hit);
    return hit;
  }
  /// Starts to fetch what `meet` will need.
  [[gnu::always_inline]] void prefetch(const Hit& hit) const {
    if (is_layer(hit)) bodies_[hit.thing].maps->prefetch(bodies_[hit.thing].map_uv(hit.uv));
  }
  bool blocks(const Ray& ray, float limit_mm) const;

  /// The scattering at a hit. It also weighs the path by the glass that it has come through.
  Bsdf meet(const Hit& hit, Path& path, Sampler& sampler) const;

  /// A point of the floor, or of one side of a layer, as a ray would find it.
  Hit floor_point(vec2 xz_mm) const;
  Hit layer_point(int vessel, vec2 uv, bool front) const;

 private:
  void describe(int vessel, const LatheHit& found, Hit& hit) const;
  Ray into_vessel(int vessel, const Ray& ray) const;
  float floor_distance(const Ray& ray) const;
  Bsdf meet_vessel(const Hit& hit, Path& path, Sampler& sampler) const;

  Scene scene_;
  std::vector<Body> bodies_;
  BoxTree body_tree_;
  std::optional<ObjectTracer> objects_;
  /// Of the floor, and then of each object.
  std::vector<float> coat_means_;
};

}  // namespace milkink
