#include "preview/offline/film.h"

#include <atomic>

#include "core/base/parallel.h"
#include "preview/offline/wave.h"

namespace milkink {
namespace {

constexpr int kTile = 4;
/// Of the mean: the fewest paths that a tile gets however clean it looks, and the most.
constexpr float kLeastShare = 0.12F, kMostShare = 48;

/// Only a degenerate mesh can make a path that is no number, and one would spoil its pixel for good.
Seen seen_by(const CameraPath& path) {
  return std::isfinite(glm::dot(path.seen.total(), vec3(1))) ? path.seen : Seen{};
}

}  // namespace

Film::Film(const View& view, uint64_t seed, bool parts)
    : lens_(view),
      seed_(mix_bits(seed + 1)),
      picture_(view.size.x, view.size.y),
      tiles_((view.size.x + kTile - 1) / kTile, (view.size.y + kTile - 1) / kTile, {}) {
  if (parts) direct_ = caustic_ = picture_;
}

CameraPath Film::start_path(ivec2 pixel, int sample) const {
  const Sampler sampler(sample, mix_bits(seed_ + static_cast<uint64_t>(pixel.y) * picture_.width + pixel.x));
  return {sampler, {lens_.ray(vec2(pixel) + sampler.start(), sampler.source())}, sample};
}

void Film::sketch(const LightField& field) {
  std::vector<double> row_sums(tiles_.height);
  parallel_for(tiles_.height, [&](int row) {
    std::vector<CameraPath> paths;
    for (int column = 0; column < tiles_.width; ++column) {
      paths.push_back(start_path(glm::min(kTile * ivec2(column, row) + kTile / 2, picture_.size() - 1), 0));
    }
    trace_camera_paths(field, paths);
    for (int column = 0; column < tiles_.width; ++column) {
      const ivec2 low = kTile * ivec2(column, row), high = glm::min(low + kTile, picture_.size());
      const vec3 seen = seen_by(paths[column]).total();
      row_sums[row] += std::sqrt(glm::length(seen));
      for (int y = low.y; y < high.y; ++y) std::fill_n(&picture_(low.x, y), high.x - low.x, seen);
    }
  });
  double sum = 0;
  for (const double row : row_sums) sum += row;
  dark_ = std::max(square(0.3F * square(static_cast<float>(sum / static_cast<double>(tiles_.pixels.size())))), 1e-30F);
}

// Error falls fastest when paths go by the deviation over the root of their cost. A tile also heeds its neighbours,
// which may have seen a rare path that it has not.
void Film::share_out(float amount, bool everywhere) {
  Plane need(tiles_.width, tiles_.height), share = need;
  for (size_t i = 0; i < need.pixels.size(); ++i) {
    const Tile& tile = tiles_.pixels[i];
    need.pixels[i] = std::sqrt(tile.error / (tile.steps + 1));
  }
  double sum = 0;
  for (int y = 0; y < need.height; ++y) {
    for (int x = 0; x < need.width; ++x) {
      const float around = need(std::max(x - 1, 0), y) + need(std::min(x + 1, need.width - 1), y) +
                           need(x, std::max(y - 1, 0)) + need(x, std::min(y + 1, need.height - 1));
      sum += share(x, y) = need(x, y) + 0.08F * around + 1e-12F;
    }
  }
  const auto per_mean = static_cast<float>(static_cast<double>(need.pixels.size()) / sum);
  for (size_t i = 0; i < need.pixels.size(); ++i) {
    Tile& tile = tiles_.pixels[i];
    tile.owed += amount * std::min(kLeastShare + (1 - kLeastShare) * share.pixels[i] * per_mean, kMostShare);
    if (everywhere) tile.owed = std::max(tile.owed, 1.0F);
  }
}

void Film::expose_tile(const LightField& field, ivec2 at, int count, float weight, std::vector<CameraPath>& paths) {
  Tile& tile = tiles_(at.x, at.y);
  const ivec2 low = kTile * at, high = glm::min(low + kTile, picture_.size());
  paths.clear();
  for (int i = 0; i < count; ++i) {
    for (int y = low.y; y < high.y; ++y) {
      for (int x = low.x; x < high.x; ++x) paths.push_back(start_path({x, y}, tile.paths + i));
    }
  }
  trace_camera_paths(field, paths);
  const CameraPath* path = paths.data();
  for (int i = 0; i < count; ++i, ++tile.paths, --tile.owed) {
    const float share = weight / (tile.weight += weight);
    for (int y = low.y; y < high.y; ++y) {
      for (int x = low.x; x < high.x; ++x) {
        const Seen seen = seen_by(*path++);
        vec3& mean = picture_(x, y);
        const vec3 off = seen.total() - mean;
        mean = glm::mix(mean, seen.total(), share);
        // A first path is set against the sketch, which shows up edges.
        tile.error += std::min(glm::dot(off, off) / (glm::dot(mean, mean) + dark_), 100.0F);
        tile.steps += static_cast<float>(seen.steps);
        if (direct_.empty()) continue;
        direct_(x, y) = glm::mix(direct_(x, y), seen.direct, share);
        caustic_(x, y) = glm::mix(caustic_(x, y), seen.caustic, share);
      }
    }
  }
}

long Film::expose(const LightField& field, float amount, float weight, const std::function<bool()>& stop) {
  share_out(amount, weight != weight_);
  weight_ = weight;
  std::atomic<long> traced = 0;
  parallel_for(tiles_.height, [&](int row) {
    if (stop()) return;
    std::vector<CameraPath> paths;
    long in_row = 0;
    for (int column = 0; column < tiles_.width; ++column) {
      while (const int count = std::min(static_cast<int>(tiles_(column, row).owed), kWave / (kTile * kTile))) {
        expose_tile(field, {column, row}, count, weight, paths);
        in_row += std::ssize(paths);
      }
    }
    traced += in_row;
  });
  return traced;
}

}  // namespace milkink
