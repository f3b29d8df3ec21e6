#include "preview/offline/emitters.h"

#include "core/image/colour.h"

namespace milkink {
namespace {

constexpr float kDimOverMean = 3;
/// The bright part is this many sources of equal power, so that a path sees both a sun and a window.
constexpr int kSlices = 3;
/// What an environment's bright parts count as, in radians, and how much brighter than a lamp's glint they may be.
constexpr float kEnvironmentWidth = 0.02F, kEnvironmentAllowance = 16;

double cos_at_row(int row, int rows) { return std::cos(kPi * row / rows); }

}  // namespace

Emitters::Emitters(const Scene& scene) : environment_(scene.environment) {
  for (const Light& light : scene.lights) {
    Source source{.light = light, .power = light.colour * light.strength};
    if (max_channel(source.power) <= 0) continue;
    if (light.kind != LightKind::kPoint) source.frame = frame_towards(light.position_mm, light.target_mm);
    if (light.kind == LightKind::kDistant) source.spread = std::sin(radians(light.angle_deg) / 2);
    if (width(source, light.position_mm + 1.0F) > 0) visible_.push_back(static_cast<int>(sources_.size()));
    sources_.push_back(source);
  }
  if (environment_.picture) find_bright_environment();
}

void Emitters::find_bright_environment() {
  const Image& picture = *environment_.picture.image;
  const auto row_share = [&](int y) { return (cos_at_row(y, picture.height) - cos_at_row(y + 1, picture.height)) / 2; };
  double mean = 0;
  for (int y = 0; y < picture.height; ++y) {
    double sum = 0;
    for (int x = 0; x < picture.width; ++x) sum += max_channel(picture(x, y));
    mean += row_share(y) * sum / picture.width;
  }
  const auto limit = static_cast<float>(kDimOverMean * mean);
  double total = 0;
  std::vector<float> columns(picture.width);
  for (int y = 0; y < picture.height; ++y) {
    // Interpolation spreads an eighth of a texel to each side.
    const auto over = [&](int x, int row) {
      return std::max(max_channel(picture(x, std::clamp(row, 0, picture.height - 1))) - limit, 0.0F);
    };
    for (int x = 0; x < picture.width; ++x) columns[x] = over(x, y - 1) + 6 * over(x, y) + over(x, y + 1);
    const double share = row_share(y);
    for (int x = 0; x < picture.width; ++x) {
      const float weight = columns[wrap(x - 1, picture.width)] + 6 * columns[x] + columns[wrap(x + 1, picture.width)];
      if (weight <= 0) continue;
      bright_texels_.push_back(y * picture.width + x);
      bright_shares_.push_back(total += weight * share);
    }
  }
  if (total <= 0 || environment_.strength <= 0) return;
  for (double& share : bright_shares_) share /= total;
  dim_limit_ = limit * environment_.strength;
  for (int slice = 0; slice < kSlices; ++slice) sources_.push_back({.is_environment = true, .slice = slice});
}

vec3 Emitters::bright_part(vec3 radiance) const {
  const float peak = max_channel(radiance);
  return peak > dim_limit_ ? radiance * (1 - dim_limit_ / peak) : vec3(0);
}

vec3 Emitters::dim_radiance(vec3 direction) const {
  const vec3 all = environment_radiance(environment_, direction);
  return all - bright_part(all);
}

vec3 Emitters::point_on(const Source& source, vec3 direction, vec2 u) {
  const Light& light = source.light;
  if (light.kind == LightKind::kArea) return light.position_mm + source.frame * vec3((u - 0.5F) * light.size_mm, 0);
  if (light.radius_mm == 0) return light.position_mm;
  return light.position_mm + frame_about(glm::normalize(direction)) * vec3(light.radius_mm * on_disc(u), 0);
}

vec3 Emitters::intensity(const Source& source, vec3 direction) {
  const Light& light = source.light;
  if (light.kind == LightKind::kPoint) return source.power;
  const float cosine = glm::dot(direction, source.frame[2]);
  if (light.kind == LightKind::kSpot) return source.power * spot_falloff(light, cosine);
  return source.power * (1e-6F * light.size_mm.x * light.size_mm.y * std::max(cosine, 0.0F));
}

float Emitters::width(const Source& source, vec3 point) {
  if (source.is_far()) return source.is_environment ? kEnvironmentWidth : source.spread;
  const Light& light = source.light;
  const float radius_mm =
      light.kind == LightKind::kArea ? std::sqrt(light.size_mm.x * light.size_mm.y / kPiF) : light.radius_mm;
  return radius_mm / std::max(glm::distance(point, light.position_mm), 1e-6F);
}

Arrival Emitters::arrival(const Source& source, vec3 point, vec2 u) const {
  if (source.is_environment) {
    u.x = (static_cast<float>(source.slice) + u.x) / kSlices;
    const ivec2 size = environment_.picture.image->size();
    const size_t i = std::upper_bound(bright_shares_.begin(), bright_shares_.end() - 1, u.x) - bright_shares_.begin();
    const double before = i > 0 ? bright_shares_[i - 1] : 0, share = bright_shares_[i] - before;
    const int x = bright_texels_[i] % size.x, y = bright_texels_[i] / size.x;
    const double top = cos_at_row(y, size.y), bottom = cos_at_row(y + 1, size.y);
    const vec3 direction =
        environment_direction(environment_, (x + (u.x - before) / share) / size.x, glm::mix(top, bottom, u.y));
    const auto per_density = static_cast<float>(kTurn / size.x * (top - bottom) / share / kSlices);
    return {direction, kNoHit, bright_part(environment_radiance(environment_, direction)) * per_density};
  }
  if (source.is_far()) {
    const vec2 off = source.spread * on_disc(u);
    const float cosine = std::sqrt(1 - glm::dot(off, off));
    return {source.frame * vec3(off, -cosine), kNoHit, source.power / cosine};
  }
  const vec3 away = point - source.light.position_mm;
  if (away == vec3(0)) return {};
  const vec3 offset = point_on(source, away, u) - point;
  const float distance_mm = std::max(glm::length(offset), 1e-3F);
  const vec3 direction = offset / distance_mm;
  return {direction, distance_mm, intensity(source, -direction) * (1e6F / square(distance_mm))};
}

vec3 Emitters::radiance(const Ray& ray, float distance_mm, const Sight& sight) const {
  vec3 sum(0);
  const auto dimmed = [](vec3 light, float most) {
    return light * std::min(1.0F, most / std::max(max_channel(light), 1e-30F));
  };
  if (distance_mm >= kNoHit) {
    const vec3 all = environment_radiance(environment_, ray.direction), bright = bright_part(all);
    sum = all - bright;
    if (sight.counted_below <= kEnvironmentWidth) sum += dimmed(bright, kEnvironmentAllowance * sight.brightest);
  }
  for (const int index : visible_) {
    const Source& source = sources_[index];
    if (source.is_far() && distance_mm < kNoHit) continue;
    const float own = width(source, ray.origin);
    if (own < sight.counted_below) continue;
    const vec3 offset = source.is_far() ? -source.frame[2] : source.light.position_mm - ray.origin;
    if (source.light.kind == LightKind::kArea && own >= sight.least_width) {
      const vec3 centre = offset * source.frame, along = ray.direction * source.frame;
      const float t = centre.z / along.z;
      const vec2 off = glm::abs(t * vec2(along) - vec2(centre)) / source.light.size_mm;
      if (along.z < 0 && t > 0 && t < distance_mm && std::max(off.x, off.y) < 0.5F) sum += source.power;
      continue;
    }
    const float ahead = glm::dot(offset, ray.direction), seen = std::max(own, sight.least_width);
    const vec3 across = offset - ahead * ray.direction;
    const float offset2 = glm::dot(offset, offset);
    if (ahead <= 0 || ahead > distance_mm || glm::dot(across, across) > square(seen) * offset2) continue;
    const vec3 irradiance = source.is_far() ? source.power : intensity(source, -ray.direction) * (1e6F / offset2);
    sum += dimmed(irradiance / (kPiF * square(seen)), seen > own ? sight.brightest : kNoHit);
  }
  return sum;
}

}  // namespace milkink
