#include "mapbuild/rollout.h"

#include <sys/mman.h>

#include <bit>
#include <memory>
#include <opencv2/core.hpp>
#include <opencv2/core/hal/hal.hpp>
#include <span>

#include "core/base/parallel.h"
#include "core/base/simd.h"

namespace milkink {
namespace {

/// Keeps the faintest weights within the range of a half float.
constexpr float kWeightScale = 1024;
constexpr float kLargestHalf = 6e4F;

VECTOR_CLONES void blend_in(const vec4* samples, std::span<vec4> values) {
  for (vec4& value : values) {
    const auto old = std::bit_cast<Four>(value), sample = std::bit_cast<Four>(*samples++);
    const float weight = kWeightScale * sample[3], total = old[3] + weight;
    Four mean = old + (sample - old) * (weight / (total + 1e-30F));
    mean[3] = total;
    mean = mean > 0 ? mean : 0;
    value = std::bit_cast<vec4>(mean < kLargestHalf ? mean : kLargestHalf);
  }
}

}  // namespace

Rollout::Rollout(ivec2 size) : texels_(size.y, size.x, CV_16FC4) {
  // Strips run down the map, so with small pages nearly every row that they touch misses the address cache.
  constexpr size_t kPage = 4096;
  void* start = texels_.data;
  if (size_t bytes = texels_.total() * texels_.elemSize(); std::align(kPage, kPage, start, bytes) != nullptr)
    madvise(start, bytes, MADV_HUGEPAGE);
  parallel_for(size.y, [&](int y) { std::fill_n(texels_.ptr(y), texels_.step[0], 0); });
}

std::vector<vec4> Rollout::read(int y, int first, int count) const {
  std::vector<vec4> values(count);
  cv::hal::cvt16f32f(texels_.ptr<cv::float16_t>(y, first), &values[0].x, 4 * count);
  return values;
}

void Rollout::write(int y, int first, const std::vector<vec4>& values) {
  cv::hal::cvt32f16f(&values[0].x, texels_.ptr<cv::float16_t>(y, first), 4 * static_cast<int>(values.size()));
}

void Rollout::add(ivec2 start, std::span<const vec4> samples) {
  for (int done = 0, count = 0; done < std::ssize(samples); done += count) {
    const int first = wrap(start.x + done, texels_.cols);
    count = std::min(static_cast<int>(samples.size()) - done, texels_.cols - first);
    std::vector<vec4> values = read(start.y, first, count);
    blend_in(&samples[done], values);
    write(start.y, first, values);
  }
}

void Rollout::fill_unseen() {
  std::vector<int> seen(texels_.rows);
  parallel_for(texels_.rows, [&](int y) {
    const std::span row = bits(y);
    seen[y] = static_cast<int>(std::count_if(row.begin(), row.end(), [](const Bits& texel) { return texel[3] > 0; }));
  });
  std::vector<vec4> means(texels_.rows, vec4(0));
  parallel_for(texels_.rows, [&](int y) {
    const auto above = [&](int away) { return std::max(y - away, 0); };
    const auto below = [&](int away) { return std::min(y + away, texels_.rows - 1); };
    if (seen[y] == texels_.cols) return;
    int away = 0;
    while (away < texels_.rows && seen[above(away)] + seen[below(away)] == 0) ++away;
    vec4 sum(0);
    for (const int near : {above(away), below(away)}) {
      for (const vec4 texel : read(near, 0, texels_.cols)) sum += texel.w > 0 ? vec4(vec3(texel), 1) : vec4(0);
    }
    means[y] = vec4(vec3(sum) / std::max(sum.w, 1.0F), 0);
  });
  parallel_for(texels_.rows, [&](int y) {
    if (seen[y] == texels_.cols) return;
    std::vector<vec4> values = read(y, 0, texels_.cols);
    for (vec4& texel : values) texel = texel.w > 0 ? texel : means[y];
    write(y, 0, values);
  });
}

ImageRows Rollout::rows() const {
  return {size(), [this](int y, vec3* row) {
            for (const vec4 texel : read(y, 0, texels_.cols)) *row++ = texel;
          }};
}

ImageRows Rollout::coverage() const {
  return {size(), [this](int y, vec3* row) {
            const uint16_t doubtful = cv::float16_t(kWeightScale * kDoubtful).bits();
            for (const Bits& texel : bits(y)) *row++ = vec3(texel[3] > doubtful ? 1 : texel[3] > 0 ? 0.5F : 0);
          }};
}

}  // namespace milkink
