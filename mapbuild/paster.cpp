#include "mapbuild/paster.h"

#include <bit>
#include <cstring>
#include <utility>

#include "core/base/parallel.h"
#include "core/base/simd.h"
#include "core/image/cubic.h"

namespace milkink {
namespace {

constexpr float kClipped = 1e-4F, kLeastTrust = 1e-6F;
constexpr int kBandTexels = 50000;  // few enough to stay in the processor's cache

/// Where some rows of a part lie in the strip's pixels.
struct Band {
  cv::Mat2f positions;
  bool inside = false, clips = false;
};

Band locate_band(const UnwrapJob& job, const Strip& strip, Rect texels) {
  Band band{strip_positions(job.fit.rig, job.pass, strip.pose, job.layout, texels)};
  const float zoom = strip.to_crop(0, 0);
  const Four origin = {strip.to_crop(0, 2), strip.to_crop(1, 2), strip.to_crop(0, 2), strip.to_crop(1, 2)};
  Four low = Four{} + HUGE_VALF, high = -low, sum = {};
  const auto move = [&](Four two) {
    two = origin + zoom * two;
    low = two < low ? two : low, high = two > high ? two : high, sum += two;
    return two;
  };
  const std::span all(band.positions.ptr<vec2>(), band.positions.total());
  for (size_t i = 0; i < all.size(); i += 2) {
    const size_t next = std::min(i + 1, all.size() - 1);
    const Four two = move(Four{all[i].x, all[i].y, all[next].x, all[next].y});
    all[i] = {two[0], two[1]}, all[next] = {two[2], two[3]};
  }
  const vec2 least = glm::min(vec2(low[0], low[1]), vec2(low[2], low[3])), size(strip.frame.pixels.size()),
             most = glm::max(vec2(high[0], high[1]), vec2(high[2], high[3]));
  band.inside = least.x >= 0 && least.y >= 0 && most.x < size.x && most.y < size.y &&
                std::isfinite(sum[0] + sum[1] + sum[2] + sum[3]);
  if (const auto& clipped = strip.frame.clipped; !clipped.empty() && least.y <= most.y) {
    const ivec2 rows(glm::clamp(vec2(least.y, most.y), 0.0F, size.y - 1));
    band.clips = std::memchr(&clipped(0, rows.x), 255, size_t{1} * clipped.width * (rows.y - rows.x + 1)) != nullptr;
  }
  return band;
}

}  // namespace

Paster::Paster(const UnwrapJob& job)
    : job_(job), corrections_(job.lighting.shading.width, job.lighting.shading.height) {
  const Rig& rig = job.fit.rig;
  const dvec3 eye = camera_of(rig.lens, rig.viewpoint).eye;
  for (const double y_mm : job.layout.outer_y_mm) {
    const Crossing crossing = crossing_towards(rig.wall, {0, y_mm}, eye);
    row_seen_.push_back(crossing.cosine > 0.05 && is_in_view(rig.wall, crossing, eye));
  }
  for (size_t i = 0; i < corrections_.pixels.size(); ++i) {
    corrections_.pixels[i] = {1 / job.lighting.shading.pixels[i],
                              std::pow(trust_under(job.lighting.highlight.pixels[i]), 0.25F)};
  }
}

void Paster::light_row(const Strip& strip, const Strip::Part& part, int row, std::span<vec4> samples) const {
  const Layout& layout = job_.layout;
  // The lighting changes slowly, so it is looked up every few texels.
  const int run = std::max(1, static_cast<int>(Lighting::kColumnAngle * layout.columns / kTurn));
  const auto correction_at = [&](int x) {
    const double angle = layout.angle_of(part.texels.x + x) + strip.pose.angle;
    const vec2 correction = sample(corrections_, job_.lighting.position(angle, (row + 0.5) / layout.rows()));
    return std::bit_cast<Four>(vec4(job_.scale * strip.pose.gain * correction.x, correction.y));
  };
  Four next = correction_at(0);
  for (int first = 0; first < part.texels.width; first += run) {
    Four correction = std::exchange(next, correction_at(first + run));
    const Four step = (next - correction) / static_cast<float>(run);
    for (int x = first, end = std::min(first + run, part.texels.width); x < end; ++x, correction += step) {
      Four lit = std::bit_cast<Four>(samples[x]) * correction;
      lit[3] = part.weights[x] * std::max(square(square(correction[3])), kLeastTrust);
      samples[x] = std::bit_cast<vec4>(lit);
    }
  }
}

void Paster::paste_part(const Strip& strip, const Strip::Part& part, const Strip::Part* wider, Rollout& rollout) const {
  const int rows = part.texels.height, bands = std::min(part.texels.width * rows / kBandTexels + 1, rows);
  parallel_for(bands, [&](int i) {
    const int top = part.texels.y + i * rows / bands, count = part.texels.y + (i + 1) * rows / bands - top;
    Band band = locate_band(job_, strip, {part.texels.x, top, part.texels.width, count});
    const Strip::Part& used = band.clips && wider != nullptr ? *wider : part;
    if (&used != &part) band = locate_band(job_, strip, {used.texels.x, top, used.texels.width, count});
    const vec2 size(strip.frame.pixels.size());
    std::vector<vec4> samples(used.texels.width);
    for (int y = 0; y < count; ++y) {
      if (!row_seen_[top + y]) continue;
      const std::span<const vec2> at(band.positions.ptr<vec2>(y), samples.size());
      sample_cubic(strip.frame.pixels, at, samples.data());
      light_row(strip, used, top + y, samples);
      for (size_t x = 0; (band.clips || !band.inside) && x < at.size(); ++x) {
        if (!(at[x].x >= 0 && at[x].y >= 0 && at[x].x < size.x && at[x].y < size.y)) {
          samples[x] = vec4(0);
        } else if (band.clips && strip.frame.clipped(static_cast<int>(at[x].x), static_cast<int>(at[x].y)) != 0) {
          samples[x].w = std::max(samples[x].w * kClipped, used.weights[x] * kLeastTrust);
        }
      }
      rollout.add({used.texels.x, top + y}, samples);
    }
  });
}

void Paster::paste(const Strip& strip, Rollout& rollout) const {
  paste_part(strip, strip.own, strip.wider ? &*strip.wider : nullptr, rollout);
  for (const Strip::Part& detour : strip.detours) paste_part(strip, detour, nullptr, rollout);
}

}  // namespace milkink
