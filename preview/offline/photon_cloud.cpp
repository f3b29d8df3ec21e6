#include "preview/offline/photon_cloud.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace milkink {

size_t PhotonCloud::bucket_of(glm::ivec3 cell) const {
  const glm::uvec3 c(cell);
  // The eight cells about a corner differ in the low three bits, so no bucket is searched twice.
  const unsigned hash = (c.x >> 1) * 73856093U ^ (c.y >> 1) * 19349663U ^ (c.z >> 1) * 83492791U;
  return (hash << 3 | (c.x & 1) | (c.y & 1) << 1 | (c.z & 1) << 2) & (starts_.size() - 2);
}

PhotonCloud::PhotonCloud(const std::vector<Landing>& landings, float radius_mm, float scale)
    : landings_(landings.size()),
      starts_(std::bit_ceil(landings.size() + 8) + 1),
      radius_mm_(radius_mm),
      scale_(scale) {
  const auto bucket = [&](const Landing& landing) { return bucket_of(glm::floor(landing.point / (2 * radius_mm_))); };
  for (const Landing& landing : landings) ++starts_[bucket(landing)];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (const Landing& landing : landings) landings_[--starts_[bucket(landing)]] = landing;
}

vec3 PhotonCloud::irradiance(const Hit& hit) const {
  if (landings_.empty()) return vec3(0);
  const glm::ivec3 first = glm::floor(hit.point / (2 * radius_mm_) - 0.5F);
  const int surface = surface_of(hit);
  const float per_radius2 = 1 / square(radius_mm_);
  vec3 sum(0);
  for (int i = 0; i < 8; ++i) {
    const size_t bucket = bucket_of(first + glm::ivec3(i & 1, (i >> 1) & 1, i >> 2));
    for (unsigned k = starts_[bucket]; k < starts_[bucket + 1]; ++k) {
      const Landing& landing = landings_[k];
      const vec3 offset = landing.point - hit.point;
      const float nearness = 1 - glm::dot(offset, offset) * per_radius2;
      if (nearness > 0 && landing.surface == surface && glm::dot(landing.normal, hit.face) > 0.5F)
        sum += nearness * landing.power;
    }
  }
  return sum * (scale_ * per_radius2 * static_cast<float>(2 / kPi));
}

}  // namespace milkink
