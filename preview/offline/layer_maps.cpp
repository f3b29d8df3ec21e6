#include "preview/offline/layer_maps.h"

#include "core/base/parallel.h"
#include "core/base/simd.h"
#include "core/image/resize.h"

namespace milkink {
namespace {

constexpr int kChannels = LayerMaps::kChannels, kLanes = 16;
constexpr int kLongest = 8192;

VECTOR_CLONES void blend(const uint16_t* top, const uint16_t* bottom, float fx, float fy, float* __restrict out) {
#pragma omp simd
  for (int c = 0; c < kLanes; ++c) {
    const float upper = glm::mix<float>(top[c], top[c + kChannels], fx);
    const float lower = glm::mix<float>(bottom[c], bottom[c + kChannels], fx);
    out[c] = glm::mix(upper, lower, fy) * (1.0F / UINT16_MAX);
  }
}

}  // namespace

LayerMaps::LayerMaps(const Material& material) {
  const std::array maps = {&material.diffuse, &material.transmission, &material.reflection};
  size_ = glm::clamp(glm::max(glm::max(maps[0]->size(), maps[1]->size()), maps[2]->size()), 1, kLongest);
  values_.resize(static_cast<size_t>(size_.x + 2) * size_.y * kChannels + kLanes);
  for (size_t m = 0; m < maps.size(); ++m) {
    if (maps[m]->empty()) continue;
    const bool plain = maps[m]->pixels.size() == 1;
    const Image resized = plain || maps[m]->size() == size_ ? Image() : resize(*maps[m], size_);
    const Image& map = resized.empty() ? *maps[m] : resized;
    parallel_for(size_.y, [&](int y) {
      uint16_t* out = &values_[static_cast<size_t>(y) * (size_.x + 2) * kChannels + 3 * m];
      for (int x = -1; x <= size_.x; ++x, out += kChannels) {
        const vec3 value = plain ? map(0, 0) : map(x < 0 ? size_.x - 1 : x < size_.x ? x : 0, y);
        for (int c = 0; c < 3; ++c)
          out[c] = value[c] > 0 ? (static_cast<int>(std::min(value[c], 1.0F) * 2 * UINT16_MAX) + 1) / 2 : 0;
      }
    });
  }
}

LayerMaps::Texel LayerMaps::at(vec2 uv) const {
  const Place place = place_of(uv);
  alignas(64) float v[kLanes];
  blend(place.top, place.bottom, place.x, place.y, v);
  return {{v[0], v[1], v[2]}, {v[3], v[4], v[5]}, {v[6], v[7], v[8]}};
}

}  // namespace milkink
