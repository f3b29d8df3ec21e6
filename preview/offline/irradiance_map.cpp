// A pyramid of the sums is rebuilt from the top down. Each level adds its detail to the level above with a Wiener
// gain (as in Mihçak and others, "Low-complexity image denoising based on statistical modeling of wavelet
// coefficients", 1999), where the noise is measured and not assumed.

#include "preview/offline/irradiance_map.h"

#include <bit>

#include "core/base/parallel.h"

namespace milkink {
namespace {

constexpr int kCoarseTexels = 40000, kSmallestSide = 4;

struct Caution {
  float significance;
  /// How much of the strongest block's detail is disregarded.
  float lone;
};

/// A blotch that slips through is half as strong at each coarser level, while detail that is lost there is smeared
/// ever further. So caution fades with the `depth` above the finest level.
Caution caution_at(int depth, float significance) {
  const float share = std::pow(0.6F, static_cast<float>(std::max(depth - 1, 0)));
  return {glm::mix(0.7F, significance, share), share};
}

struct Level {
  Grid<vec4> owned;
  const Grid<vec4>* given = nullptr;
  std::vector<float> widths, heights;

  const Grid<vec4>& sums() const { return given != nullptr ? *given : owned; }
};

std::vector<float> pair_sums(const std::vector<float>& values) {
  std::vector<float> sums;
  for (size_t i = 0; i < values.size(); i += 2) sums.push_back(values[i] + values[i + 1]);
  return sums;
}

Level halve(const Level& level) {
  const Grid<vec4>& sums = level.sums();
  Level half{Grid<vec4>(sums.width / 2, sums.height / 2), nullptr, pair_sums(level.widths), pair_sums(level.heights)};
  parallel_for(half.owned.height, [&](int y) {
    const vec4 *top = &sums(0, 2 * y), *bottom = &sums(0, 2 * y + 1);
    vec4* out = &half.owned(0, y);
    for (int x = 0; x < sums.width; x += 2) out[x / 2] = top[x] + top[x + 1] + bottom[x] + bottom[x + 1];
  });
  return half;
}

std::vector<float> inverses(const std::vector<float>& values, float scale) {
  std::vector<float> result;
  for (const float value : values) result.push_back(value > 0 ? scale / value : 0);
  return result;
}

/// One row of the picture at twice its size, bilinear.
void enlarge_row(const Image& small, int y, bool wraps, vec3* out) {
  const int last = small.width - 1;
  const vec3 *near = &small(0, y / 2), *far = &small(0, std::clamp(y / 2 + (y % 2 == 0 ? -1 : 1), 0, small.height - 1));
  const auto column = [&](int x) { return 0.75F * near[x] + 0.25F * far[x]; };
  vec3 left = column(wraps ? last : 0), middle = column(0);
  for (int x = 0; x <= last; ++x) {
    const vec3 right = column(x < last ? x + 1 : wraps ? 0 : last);
    *out++ = 0.75F * middle + 0.25F * left;
    *out++ = 0.75F * middle + 0.25F * right;
    left = middle, middle = right;
  }
}

/// `above` with as much of this level's detail as is not noise.
Image refine(const Image& above, const Level& level, float scale, Caution caution, bool wraps) {
  const Grid<vec4>& sums = level.sums();
  const std::vector<float> per_width = inverses(level.widths, scale), per_height = inverses(level.heights, 1);
  Image image(sums.width, sums.height);
  // The energy of the detail and of the noise, in blocks of four texels.
  Grid<vec2> energy(above.width, above.height);
  parallel_for(above.height, [&](int block) {
    for (int y = 2 * block; y < 2 * block + 2; ++y) {
      enlarge_row(above, y, wraps, &image(0, y));
      for (int x = 0; x < sums.width; ++x) {
        const vec4 raw = sums(x, y) * (per_width[x] * per_height[y]);
        const vec3 detail = vec3(raw) - image(x, y);
        // Where a few samples have left texels empty, the halves agree and yet the emptiness is noise.
        const bool empty = raw == vec4(0);
        energy(x / 2, block) +=
            vec2(glm::dot(detail, detail), square(raw.w) + (empty ? 0.4F * glm::dot(detail, detail) : 0));
      }
    }
  });
  parallel_for(above.height, [&](int block) {
    const int last = above.width - 1, up = std::max(block - 1, 0), down = std::min(block + 1, above.height - 1);
    // The sums over three blocks, and the greatest detail among them.
    const auto column = [&](int x) {
      const vec2 a = energy(x, up), b = energy(x, block), c = energy(x, down);
      return vec3(a + b + c, std::max({a.x, b.x, c.x}));
    };
    vec3 left = column(wraps ? last : 0), middle = column(0);
    for (int b = 0; b <= last; ++b) {
      const vec3 right = column(b < last ? b + 1 : wraps ? 0 : last);
      vec2 around = left + middle + right;
      // Two strong samples that happen to share a texel are no detail: real detail shows in the next block too.
      around += caution.lone * vec2(-1, 0.1F) * std::max({left.z, middle.z, right.z});
      left = middle, middle = right;
      if (!(around.x > caution.significance * around.y)) continue;
      const float gain = 1 - caution.significance * around.y / around.x;
      for (int i = 0; i < 4; ++i) {
        const int x = 2 * b + i % 2, y = 2 * block + i / 2;
        image(x, y) = glm::mix(image(x, y), vec3(sums(x, y)) * (per_width[x] * per_height[y]), gain);
      }
    }
  });
  return image;
}

}  // namespace

IrradianceMap::IrradianceMap(std::vector<float> widths, std::vector<float> heights, bool wraps)
    : sums_(static_cast<int>(widths.size()), static_cast<int>(heights.size())),
      widths_(std::move(widths)),
      heights_(std::move(heights)),
      wraps_(wraps) {}

IrradianceMap::Resolved IrradianceMap::resolve(float scale, float significance, double most_texels) const {
  std::vector<Level> levels = {{{}, &sums_, widths_, heights_}};
  for (ivec2 s = size(); s.x % 2 == 0 && s.y % 2 == 0 && std::min(s.x, s.y) >= 2 * kSmallestSide; s /= 2) {
    levels.push_back(halve(levels.back()));
  }
  const Level& top = levels.back();
  const std::vector<float> per_width = inverses(top.widths, scale), per_height = inverses(top.heights, 1);
  Resolved resolved{Image(top.sums().width, top.sums().height)};
  for (int y = 0; y < resolved.fine.height; ++y) {
    for (int x = 0; x < resolved.fine.width; ++x)
      resolved.fine(x, y) = top.sums()(x, y) * (per_width[x] * per_height[y]);
  }
  resolved.coarse = resolved.fine;
  const auto fits = [&](const Level& level) { return static_cast<double>(level.sums().pixels.size()) <= most_texels; };
  const auto finest = std::find_if(levels.begin(), levels.end(), fits) - levels.begin();
  for (levels.pop_back(); std::ssize(levels) > finest; levels.pop_back()) {
    const Caution caution = caution_at(static_cast<int>(std::ssize(levels) - 1 - finest), significance);
    resolved.fine = refine(resolved.fine, levels.back(), scale, caution, wraps_);
    if (resolved.fine.pixels.size() <= kCoarseTexels) resolved.coarse = resolved.fine;
  }
  return resolved;
}

ivec2 halvable_size(vec2 texels) {
  const ivec2 wanted = glm::max(ivec2(texels), 16);
  const int step = static_cast<int>(std::bit_floor(static_cast<unsigned>(std::min(wanted.x, wanted.y)))) / 8;
  return (wanted + step / 2) / step * step;
}

}  // namespace milkink
