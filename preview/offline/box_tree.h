#pragma once

#include <span>

#include "preview/offline/ray.h"
#include "preview/scene/scene.h"

namespace milkink {

/// Whether the ray may be inside the box before `limit_mm`. `per` is 1 over its direction.
inline bool may_enter(const Bounds& box, vec3 origin, vec3 per, float limit_mm) {
  const vec3 a = (box.low - origin) * per, b = (box.high - origin) * per;
  const vec3 enter = glm::min(a, b), leave = glm::max(a, b);
  return !(std::max({enter.x, enter.y, enter.z, 0.0F}) > std::min({leave.x, leave.y, leave.z, limit_mm}));
}

/// Finds the few of many boxes that a ray passes through.
class BoxTree {
 public:
  BoxTree() = default;
  explicit BoxTree(const std::vector<Bounds>& boxes);

  /// Calls `visit(i)` for each box that the ray may enter before `limit_mm`, which the calls may lower, until one
  /// returns true. Returns whether one did.
  template <class Visit>
  bool any(const Ray& ray, const float& limit_mm, const Visit& visit) const {
    const bool few = nodes_.empty();
    const vec3 per = few ? vec3(0) : 1.0F / ray.direction;
    for (int i = 0, end = few ? count_ : static_cast<int>(nodes_.size()); i < end; ++i) {
      if (!few && !may_enter(nodes_[i].box, ray.origin, per, limit_mm)) {
        i = nodes_[i].last;
      } else if (const int item = few ? i : nodes_[i].item; item >= 0 && visit(item)) {
        return true;
      }
    }
    return false;
  }

 private:
  /// All that lies below a node follows it, up to `last`. Only a leaf has an item.
  struct Node {
    Bounds box;
    int item = -1, last = 0;
  };
  void add_node(const std::vector<Bounds>& boxes, std::span<int> items);

  /// Empty when there are so few boxes that trying each is faster.
  std::vector<Node> nodes_;
  int count_ = 0;
};

}  // namespace milkink
