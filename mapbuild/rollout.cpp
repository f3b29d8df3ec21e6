#include "mapbuild/rollout.h"

#include <opencv2/core.hpp>
#include <opencv2/core/hal/hal.hpp>

#include "core/base/parallel.h"

namespace milkink {
namespace {

/// Keeps the faintest weights within the range of a half float.
constexpr float kWeightScale = 1024;

}  // namespace

Rollout::Rollout(ivec2 size) : texels_(size.y, size.x, CV_16FC4) {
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

void Rollout::add(const Tile& tile) {
  for (int y = 0; y < tile.texels.height; ++y) {
    for (int done = 0, count = 0; done < tile.texels.width; done += count) {
      const int first = wrap(tile.texels.x + done, texels_.cols);
      count = std::min(tile.texels.width - done, texels_.cols - first);
      std::vector<vec4> values = read(tile.texels.y + y, first, count);
      for (int x = 0; x < count; ++x) {
        const float weight = kWeightScale * tile.weights(done + x, y), total = values[x].w + weight;
        const vec3 mean = glm::mix(vec3(values[x]), tile.light(done + x, y), weight / (total + 1e-30F));
        values[x] = glm::clamp(vec4(mean, total), 0.0F, 6e4F);
      }
      write(tile.texels.y + y, first, values);
    }
  }
}

void Rollout::fill_unseen() {
  std::vector<vec4> sums(texels_.rows, vec4(0));
  parallel_for(texels_.rows, [&](int y) {
    for (const vec4 texel : read(y, 0, texels_.cols)) sums[y] += texel.w > 0 ? vec4(vec3(texel), 1) : vec4(0);
  });
  parallel_for(texels_.rows, [&](int y) {
    if (sums[y].w == static_cast<float>(texels_.cols)) return;
    vec4 sum(0);
    for (int away = 0; away < texels_.rows && sum.w == 0; ++away)
      sum = sums[std::max(y - away, 0)] + sums[std::min(y + away, texels_.rows - 1)];
    std::vector<vec4> values = read(y, 0, texels_.cols);
    for (vec4& texel : values) texel = texel.w > 0 ? texel : vec4(vec3(sum) / std::max(sum.w, 1.0F), 0);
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
            for (const vec4 texel : read(y, 0, texels_.cols))
              *row++ = vec3(texel.w > kWeightScale * kDoubtful ? 1 : texel.w > 0 ? 0.5F : 0);
          }};
}

}  // namespace milkink
