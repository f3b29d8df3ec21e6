// The light field's direct and bounced light, and its answers.

#include <glm/gtc/bitfield.hpp>

#include "core/base/parallel.h"
#include "preview/offline/light_field.h"

namespace milkink {
namespace {

/// With more sources than this, one shadow ray goes to a source drawn from up to kCandidates by what each would give
/// (Talbot and others, "Importance resampling for global illumination", 2005).
constexpr int kFewSources = 4, kCandidates = 16;
constexpr int kLongestPath = 512;
constexpr float kLightestPath = 0.5F;
/// Light that a coat or a floor mirrors onto diffuse surfaces is spread at least as by this roughness.
constexpr float kDullAlpha = 0.15F;
/// Bounced light is smooth, so detail in it needs strong evidence.
constexpr float kSignificance = 3.5F;
constexpr uint64_t kPathStream = 4;

int other_side(int patch) { return patch % 2 == 1 ? patch + 1 : patch - 1; }

vec3 look_up(int patch, const Image& map, vec2 uv) {
  return patch == 0 ? sample(map, uv * vec2(map.size())) : sample_map(map, uv);
}

}  // namespace

template <class Response>
vec3 LightField::from_sources(const Hit& hit, Sampler& sampler, const Response& response) const {
  const std::vector<Source>& sources = lights_.sources();
  const auto count = static_cast<int>(sources.size());
  if (count == 0) return vec3(0);
  const vec2 u = sampler.pair();
  const auto reaches = [&](const Arrival& arrival) {
    return !world_.blocks(hit.leave(arrival.direction), arrival.distance_mm);
  };
  const int candidates = std::min(count, kCandidates);
  const float stride = static_cast<float>(count) / static_cast<float>(candidates);
  const float first = count > kCandidates ? sampler.uniform() : 0;
  vec3 sum(0), kept_colour(0);
  Arrival kept;
  float total = 0;
  for (int i = 0; i < candidates; ++i) {
    const Source& source = sources[std::min(static_cast<int>((static_cast<float>(i) + first) * stride), count - 1)];
    const Arrival arrival = lights_.arrival(source, hit.point, u);
    const vec3 light = arrival.irradiance * response(source, arrival.direction);
    const float weight = max_channel(light);
    if (!(weight > 0)) continue;
    if (count <= kFewSources) {
      if (reaches(arrival)) sum += light;
      continue;
    }
    total += weight;
    if (total == weight || sampler.choose(weight / total)) kept = arrival, kept_colour = light / weight;
  }
  if (total == 0 || !reaches(kept)) return sum;
  return kept_colour * (total * stride);
}

vec3 LightField::direct(const Hit& hit, const Bsdf& bsdf, Sampler& sampler) const {
  return from_sources(hit, sampler, [&](const Source&, vec3 direction) {
    const float cosine = std::max(glm::dot(direction, bsdf.normal), 0.0F);
    return cosine * through_coat(bsdf, cosine);
  });
}

vec3 LightField::highlight(const Hit& hit, const Bsdf& bsdf, const Highlight& lobe, Sampler& sampler) const {
  return from_sources(hit, sampler, [&](const Source& source, vec3 direction) {
    if (Emitters::width(source, hit.point) >= lobe.narrower_than) return vec3(0);
    return rough_reflection(bsdf, lobe.alpha, lobe.incoming, direction);
  });
}

vec3 LightField::gather(const Hit& from, const Bsdf& from_bsdf, vec2 u, Sampler& sampler) const {
  const vec3 way = cosine_direction(from_bsdf.normal, u);
  Path path{from.leave(way)};
  vec3 sum(0);
  for (int step = 0; step < kLongestPath; ++step) {
    const Hit hit = world_.intersect(path.ray);
    if (!hit) {
      sum += kPiF * path.weight * lights_.dim_radiance(path.ray.direction);
      break;
    }
    const Bsdf bsdf = world_.meet(hit, path, sampler);
    if (bsdf.diffuse != vec3(0)) {
      const auto [patch, uv] = locate(hit);
      vec3 arriving = patch < 0 ? cloud_.irradiance(hit) : look_up(patch, patches_[patch].focused.coarse, uv);
      if (patch <= 0) arriving += direct(hit, bsdf, sampler);
      sum += path.weight * bsdf.diffuse * arriving;
      if (bsdf.backlight != vec3(0))
        sum += path.weight * bsdf.backlight * sample_map(patches_[other_side(patch)].focused.coarse, uv);
    }
    if (bsdf.law != Bsdf::kNone && !world_.is_target(hit.thing)) {
      sum += kPiF * path.weight *
             highlight(hit, bsdf, {std::max(bsdf.alpha, kDullAlpha), kNoHit, path.ray.direction}, sampler);
    }
    // Light that is caught between mirrors for long is let go by chance, which keeps the mean.
    const float least = step < kMostBounces ? kLightestPath : 1.05F * max_channel(path.weight);
    if (!path.follow(hit, sample_any(bsdf, path.ray.direction, sampler), least, sampler)) break;
  }
  return sum * through_coat(from_bsdf, glm::dot(way, from_bsdf.normal));
}

void LightField::gather_band(const Band& band, long sweep, std::vector<Deposit>& deposits) const {
  const Patch& patch = patches_[band.patch];
  const ivec2 size = patch.paths.size();
  for (int half = 0; half < 2; ++half) {
    const uint64_t seed =
        Random(detail_.seed + band.patch * 0x9e3779b97f4a7c15, kPathStream + 8 * (2 * sweep + half)).bits();
    for (int y = band.first_row; y < std::min(band.first_row + kBandRows, size.y); ++y) {
      for (int x = 0; x < size.x; ++x) {
        // In Morton's order every square block of texels is a run of the sequence, so its paths spread evenly. The
        // shuffle keeps their noise from forming patterns (Ahmed and Wonka, "Screen-space blue-noise diffusion", 2020).
        const uint32_t morton = glm::bitfieldInterleave(static_cast<uint16_t>(x), static_cast<uint16_t>(y));
        Sampler sampler(shuffle_index(morton, seed >> 32), seed);
        const vec2 uv = (vec2(x, y) + sampler.source()) / vec2(size);
        const bool on_floor = patch.thing == Hit::kFloor;
        const Hit hit =
            on_floor ? world_.floor_point(wide_chart_.xz_mm(uv)) : world_.layer_point(patch.thing, uv, patch.front);
        Path head_on{{hit.point, -hit.normal}};
        const Bsdf bsdf = on_floor ? world_.meet(hit, head_on, sampler) : Bsdf{.normal = hit.face};
        vec3 light = gather(hit, bsdf, sampler.start(), sampler);
        if (on_floor && detail_.for_rasteriser && world_.scene().environment.picture) {
          light += from_sources(hit, sampler, [](const Source& source, vec3 direction) {
            return source.is_environment ? std::max(direction.y, 0.0F) : 0;
          });
        }
        deposits.push_back({band.patch, y * size.x + x, light});
      }
    }
  }
}

void LightField::add_paths(long count) {
  const long bands = std::ssize(bands_);
  if (bands == 0) return;
  // The first call reaches every texel.
  long end = bands_done_;
  for (; count > 0 || end < bands; ++end) count -= 2L * kBandRows * patches_[bands_[end % bands].patch].paths.size().x;
  parallel_in_order(static_cast<int>(end - bands_done_), [&](int i) {
    const Band band = bands_[(bands_done_ + i) % bands];
    std::vector<Deposit> deposits;
    gather_band(band, (bands_done_ + i) / bands, deposits);
    return [this, band, gathered = std::move(deposits)] {
      IrradianceMap& map = patches_[band.patch].paths;
      for (size_t k = 0; k < gathered.size(); ++k)
        map.add(gathered[k].texel, gathered[k].light, 2 * k < gathered.size() ? 1 : -1);
      for (int y = band.first_row; y < std::min(band.first_row + kBandRows, map.size().y); ++y) map.add_height(y, 2);
    };
  });
  bands_done_ = end;
}

void LightField::resolve_paths() {
  parallel_for(static_cast<int>(patches_.size()), [&](int i) {
    if (!patches_[i].paths.empty()) patches_[i].bounced = patches_[i].paths.resolve(1, kSignificance, kNoHit).fine;
  });
}

Irradiance LightField::irradiance(const Hit& hit, const Bsdf& bsdf, Sampler& sampler) const {
  const auto [patch, uv] = locate(hit);
  Irradiance light;
  if (patch <= 0) light.direct = direct(hit, bsdf, sampler);
  (patch > 0 ? light.direct : light.focused) =
      patch < 0 ? cloud_.irradiance(hit) : look_up(patch, patches_[patch].focused.fine, uv);
  const vec2 wide_uv = patch == 0 ? wide_chart_.uv(hit.point) : uv;
  const bool mapped = patch > 0 || (patch == 0 && contacts_.pixels[patches_[0].paths.texel_at(wide_uv)] == 0);
  light.bounced =
      mapped ? look_up(patch, patches_[patch].bounced, wide_uv) : gather(hit, bsdf, sampler.pair(), sampler);
  return light;
}

Irradiance LightField::behind(const Hit& hit) const {
  const Patch& patch = patches_[other_side(locate(hit).first)];
  return {.direct = sample_map(patch.focused.fine, hit.uv), .bounced = sample_map(patch.bounced, hit.uv)};
}

}  // namespace milkink
