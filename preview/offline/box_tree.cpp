#include "preview/offline/box_tree.h"

#include <numeric>

namespace milkink {
namespace {

constexpr int kFewBoxes = 8;

}  // namespace

BoxTree::BoxTree(const std::vector<Bounds>& boxes) : count_(static_cast<int>(boxes.size())) {
  std::vector<int> items(boxes.size());
  std::iota(items.begin(), items.end(), 0);
  if (count_ > kFewBoxes) add_node(boxes, items);
}

void BoxTree::add_node(const std::vector<Bounds>& boxes, std::span<int> items) {
  const size_t node = nodes_.size();
  Bounds all, centres;
  for (const int item : items) all.add(boxes[item]), centres.add(boxes[item].centre());
  nodes_.push_back({all, items.size() == 1 ? items.front() : -1});
  if (items.size() > 1) {
    const vec3 size = centres.high - centres.low;
    const int axis = size.x >= std::max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
    std::sort(items.begin(), items.end(),
              [&](int a, int b) { return boxes[a].centre()[axis] < boxes[b].centre()[axis]; });
    add_node(boxes, items.first(items.size() / 2));
    add_node(boxes, items.subspan(items.size() / 2));
  }
  nodes_[node].last = static_cast<int>(nodes_.size()) - 1;
}

}  // namespace milkink
