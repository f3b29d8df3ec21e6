#include "preview/export/rollout_sheet.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/image/cubic.h"
#include "core/image/resize.h"

namespace milkink {
namespace {

constexpr int kRows = 500;
constexpr double kMostPixels = 200e6;
/// Sampling between pixels does not average them, so a rollout that is this much finer than the sheet is reduced.
constexpr double kCoarser = 1.25;

double radius_at(const Profile& profile, double v) { return profile.point_at(profile.arc_at_v(v)).x; }

Image resized(Image image, dvec2 size) {
  const ivec2 whole = glm::max(ivec2(glm::round(size)), 1);
  if (whole == image.size()) return image;
  const vec2 step = vec2(image.size()) / vec2(whole);
  if (std::max(step.x, step.y) > kCoarser) return resize(image, whole);
  Image sharp(whole.x, whole.y);
  parallel_for(whole.y, [&](int y) {
    std::vector<vec2> positions(whole.x);
    for (int x = 0; x < whole.x; ++x) positions[x] = (vec2(x, y) + 0.5F) * step;
    std::vector<vec4> colours(whole.x);
    sample_cubic(image, positions, colours.data());
    std::copy(colours.begin(), colours.end(), &sharp(0, y));
  });
  return sharp;
}

/// The ring's sector that a cone unrolls into. x runs across it, and y from its apex through its middle.
struct Fan {
  double half_angle, near_mm, far_mm;
  bool apex_below;

  explicit Fan(const Cone& cone)
      : half_angle(kPi * std::abs(cone.top_radius_mm - cone.bottom_radius_mm) / cone.slant_mm),
        near_mm(kPi * std::min(cone.top_radius_mm, cone.bottom_radius_mm) / half_angle),
        far_mm(near_mm + cone.slant_mm),
        apex_below(cone.top_radius_mm > cone.bottom_radius_mm) {}

  dvec2 size_mm() const {
    const double least_y = (half_angle < kPi / 2 ? near_mm : far_mm) * std::cos(half_angle);
    return {2 * far_mm * std::sin(std::min(half_angle, kPi / 2)), far_mm - least_y};
  }
};

Image draw_fan(const Image& rollout, const Fan& fan, double pixels_per_mm) {
  const ivec2 size(glm::ceil(fan.size_mm() * pixels_per_mm));
  Image picture(size.x, size.y, vec3(1));
  parallel_for(size.y, [&](int row) {
    const double y = fan.far_mm - ((fan.apex_below ? row : size.y - 1 - row) + 0.5) / pixels_per_mm;
    for (int column = 0; column < size.x; ++column) {
      const double x = (column + 0.5 - size.x / 2.0) / pixels_per_mm, radius = std::sqrt(x * x + y * y);
      const double from_ends_mm = std::min(radius - fan.near_mm, fan.far_mm - radius);
      if (from_ends_mm * pixels_per_mm < -0.5) continue;
      const double angle = std::atan2(x, y), outwards = (radius - fan.near_mm) / (fan.far_mm - fan.near_mm);
      const double inside_mm = std::min(from_ends_mm, (fan.half_angle - std::abs(angle)) * radius);
      const auto covered = static_cast<float>(std::min(inside_mm * pixels_per_mm + 0.5, 1.0));
      if (covered <= 0) continue;
      const vec2 uv(0.5 + 0.5 * angle / fan.half_angle, fan.apex_below ? 1 - outwards : outwards);
      picture(column, row) = glm::mix(vec3(1), sample_map(rollout, uv), covered);
    }
  });
  return picture;
}

}  // namespace

Cone cylinder_of(const Profile& profile) {
  return {profile.max_radius_mm(), profile.max_radius_mm(), profile.length_mm()};
}

Cone cone_of(const Profile& profile) {
  double mean = 0, rise = 0;
  for (int i = 0; i < kRows; ++i) {
    const double v = (i + 0.5) / kRows, radius = radius_at(profile, v);
    mean += radius / kRows;
    rise += 12 * (v - 0.5) * radius / kRows;
  }
  // No cone passes its apex, or opens wider than a disc.
  const double most = std::min(2 * mean, profile.length_mm());
  rise = std::clamp(rise, -most, most);
  return {mean - rise / 2, mean + rise / 2, profile.length_mm()};
}

dvec2 stretch_of(const Cone& cone, const Profile& profile) {
  const double least_mm = 0.05 * profile.max_radius_mm();
  dvec2 range(HUGE_VAL, 0);
  for (int i = 0; i <= kRows; ++i) {
    const double v = static_cast<double>(i) / kRows, radius = radius_at(profile, v);
    if (radius < least_mm) continue;
    const double stretch = glm::mix(cone.top_radius_mm, cone.bottom_radius_mm, v) / radius;
    range = {std::min(range.x, stretch), std::max(range.y, stretch)};
  }
  return range;
}

RolloutSheet lay_flat(Image rollout, const Cone& cone, double widest_mm, std::optional<double> pixels_per_mm) {
  const double scale = pixels_per_mm.value_or(rollout.width / (kTurn * widest_mm));
  const dvec2 strip_mm(kTurn * std::max(cone.top_radius_mm, cone.bottom_radius_mm), cone.slant_mm);
  const bool cylinder = kTurn * std::abs(cone.top_radius_mm - cone.bottom_radius_mm) * scale < 0.5;
  const dvec2 size = (cylinder ? strip_mm : Fan(cone).size_mm()) * scale;
  if (!(size.x * size.y <= kMostPixels)) {
    throw Error(
        "the rollout would be {:.0f}x{:.0f} pixels, and the limit is {:.0f} million. Give a --dpi under {:.0f}.",
        size.x, size.y, kMostPixels / 1e6, 25.4 * scale * std::sqrt(kMostPixels / size.x / size.y));
  }
  if (cylinder) return {resized(std::move(rollout), size), scale};
  if (rollout.width > kCoarser * strip_mm.x * scale) rollout = resized(std::move(rollout), strip_mm * scale);
  return {draw_fan(rollout, Fan(cone), scale), scale};
}

}  // namespace milkink
