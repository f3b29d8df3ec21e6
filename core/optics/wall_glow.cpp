#include "core/optics/wall_glow.h"

#include <map>

#include "core/base/parallel.h"
#include "core/base/simd.h"
#include "core/optics/fresnel.h"

namespace milkink {
namespace {

constexpr int kRays = 233;  // a Fibonacci number, for an even spiral
constexpr int kMaxBounces = 4;

VECTOR_CLONES void add(const vec3* from, vec3* to, int count, float weight) {
  const auto* __restrict source = reinterpret_cast<const float*>(from);
  auto* __restrict sum = reinterpret_cast<float*>(to);
  for (int i = 0; i < 3 * count; ++i) sum[i] += weight * source[i];
}

}  // namespace

Lathe filled_vessel_lathe(const Profile& outer, const Profile& layer) {
  const dvec2 floor = layer.points().front(), brim = layer.points().back();
  // Points just before each corner keep the normals of the flat faces from bending the side's.
  std::vector<dvec2> glass = {{0, outer.points().front().y}, outer.points().front() - dvec2(1e-4, 0)};
  glass.insert(glass.end(), outer.points().begin(), outer.points().end());
  const dvec2 lip = outer.points().back();
  glass.insert(glass.begin() + 3, glm::mix(glass[2], glass[3], 1e-4));
  glass.insert(glass.end() - 1, glm::mix(lip, glass[glass.size() - 2], 1e-4));
  if (glm::distance(lip, brim) > 1e-2) glass.insert(glass.end(), {glm::mix(lip, brim, 1e-4), brim});
  const auto disc = [](dvec2 from, dvec2 to) { return from.x + to.x > 1e-3 ? Profile({from, to}) : Profile(); };
  return Lathe({Profile(glass), layer, disc({0, floor.y + 1e-3}, floor), disc(brim, {0, brim.y})});
}

WallGlow::WallGlow(const Lathe& filled_vessel, const Profile& layer, double wall_mm, double ior, int most_columns) {
  const double around_mm = kTurn * layer.max_radius_mm();
  const double texel_mm = std::max(wall_mm / 4, std::max(around_mm, layer.length_mm()) / most_columns);
  size_ = glm::max(ivec2(dvec2(around_mm, layer.length_mm()) / texel_mm), 4);
  taps_.resize(size_.y);
  if (wall_mm <= 0) return;
  // The lathe follows the profile only to within its tolerance, and rays must start clear of it.
  const auto lift_mm =
      static_cast<float>(4 * Lathe::kTolerance * std::max(2 * layer.max_radius_mm(), layer.length_mm()));
  parallel_for(size_.y, [&](int row) {
    const double arc_mm = layer.arc_at_v((row + 0.5) / size_.y);
    const vec3 normal(revolve(layer.normal_at(arc_mm), 0)), across(1, 0, 0), up = glm::cross(normal, across);
    const vec3 start = vec3(revolve(layer.point_at(arc_mm), 0)) + lift_mm * normal;
    std::map<std::pair<int, int>, float> weights;
    for (int i = 0; i < kRays; ++i) {
      const float sine = std::sqrt((static_cast<float>(i) + 0.5F) / kRays),
                  turn = 2.39996323F * static_cast<float>(i + row);
      vec3 origin = start;
      vec3 direction = sine * (std::cos(turn) * across + std::sin(turn) * up) + std::sqrt(1 - sine * sine) * normal;
      float weight = 1.0F / kRays;
      for (int bounce = 0; bounce <= kMaxBounces; ++bounce) {
        const auto hit = filled_vessel.intersect(origin, direction);
        if (!hit || hit->part > kLayerPart) break;
        if (hit->part == kLayerPart) {
          const ivec2 texel(glm::floor(hit->uv() * vec2(size_) + vec2(0.5F, 0)));
          weights[{std::clamp(texel.y, 0, size_.y - 1), wrap(texel.x, size_.x)}] += weight;
          break;
        }
        weight *= fresnel(std::abs(glm::dot(direction, hit->normal)), static_cast<float>(1 / ior));
        origin = hit->point - filled_vessel.clearance_mm() * hit->span_normal;
        direction = glm::reflect(direction, hit->normal);
      }
    }
    for (const auto& [texel, weight] : weights) taps_[row].push_back({texel.second, texel.first, weight});
  });
}

Image WallGlow::gather(const Image& radiosity, const std::function<float(double, int)>& shading) const {
  Image lit(size_.x, size_.y);
  parallel_for(size_.y, [&](int row) {
    for (const Tap& tap : taps_[row]) {
      const int away = tap.columns_away, rest = size_.x - away;
      const float weight = tap.weight * (shading ? shading(wrap_angle(kTurn * away / size_.x), tap.row) : 1);
      add(&radiosity(away, tap.row), &lit(0, row), rest, weight);
      add(&radiosity(0, tap.row), &lit(0, row) + rest, away, weight);
    }
  });
  return lit;
}

}  // namespace milkink
