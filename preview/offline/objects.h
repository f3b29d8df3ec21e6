#pragma once

#include "preview/offline/ray.h"
#include "preview/scene/scene.h"

namespace milkink {

/// Finds where rays meet a scene's meshes and spheres. The objects must outlive it.
class ObjectTracer {
 public:
  explicit ObjectTracer(const std::vector<Object>& objects);
  ~ObjectTracer();
  ObjectTracer(const ObjectTracer&) = delete;
  ObjectTracer& operator=(const ObjectTracer&) = delete;

  /// Replaces `hit` with a nearer one, if there is one. Things are numbered from `first_thing`.
  void intersect(const Ray& ray, int first_thing, Hit& hit) const;
  bool blocks(const Ray& ray, float limit_mm) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace milkink
