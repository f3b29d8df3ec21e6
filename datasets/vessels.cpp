#include "datasets/vessels.h"

#include <array>

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/optics/filling.h"

namespace milkink {
namespace {

/// The control points of a B-spline, evenly spaced from base to lip, as radius over height.
std::vector<double> shape_controls(VesselShape shape) {
  switch (shape) {
    case VesselShape::kTumbler:
      return {0.26, 0.28, 0.30, 0.32, 0.34};
    case VesselShape::kBottle:
      return {0.19, 0.23, 0.235, 0.235, 0.23, 0.20, 0.115, 0.10, 0.105};
    case VesselShape::kBowl:
      return {0.30, 0.47, 0.57, 0.61, 0.61, 0.58};
    case VesselShape::kFootedUrn:
      return {0.25, 0.13, 0.13, 0.24, 0.31, 0.32, 0.27, 0.19, 0.2, 0.27};
    case VesselShape::kGourd:
      return {0.18, 0.27, 0.31, 0.27, 0.165, 0.19, 0.225, 0.17, 0.125};
    default:
      return {0.15, 0.235, 0.31, 0.33, 0.285, 0.185, 0.12, 0.125, 0.195};
  }
}

Profile outer_profile(const VesselOptions& options) {
  std::vector<double> c = shape_controls(options.shape);
  const int spans = static_cast<int>(c.size()) - 1;
  c.insert(c.begin(), 2 * c[0] - c[1]);
  c.push_back(2 * c.back() - c[c.size() - 2]);
  constexpr int kSteps = 200;
  std::vector<dvec2> points;
  for (int i = 0; i <= kSteps; ++i) {
    const double height = static_cast<double>(i) / kSteps;
    const int k = std::min(static_cast<int>(height * spans), spans - 1);
    const double t = height * spans - k, s = 1 - t;
    const double radius = (s * s * s * c[k] + (3 * t * t * (t - 2) + 4) * c[k + 1] +
                           (3 * s * s * (s - 2) + 4) * c[k + 2] + t * t * t * c[k + 3]) /
                          6;
    points.push_back(options.height_mm * dvec2(radius, height));
  }
  return Profile(points);
}

/// Smooth noise from about -1 to 1 that wraps around the vessel: a sum of waves in random directions.
class Waves {
 public:
  Waves(Random& random, int most_cycles) {
    for (vec3& wave : waves_) {
      wave.x = std::round(static_cast<float>(random.uniform(-most_cycles, most_cycles)));
      wave.y = static_cast<float>(random.uniform(0.15, 0.8) * most_cycles);
      wave.z = random.uniform();
    }
  }

  float operator()(vec2 uv) const {
    float sum = 0;
    for (const vec3& wave : waves_) sum += std::sin(static_cast<float>(kTurn) * glm::dot(wave, vec3(uv, 1)));
    return sum / 3;
  }

 private:
  std::array<vec3, 6> waves_;
};

/// How much of a point is covered by flecks: at most one in each cell of a grid of square cells.
float fleck_cover(vec2 uv, float aspect, uint64_t seed) {
  constexpr int kCells = 72;
  const vec2 at = uv * vec2(kCells, kCells * aspect), cell = glm::floor(at);
  Random random(seed, static_cast<uint64_t>(cell.y * kCells + cell.x) + 1);
  if (random.uniform() > 0.22F) return 0;
  const float x = random.uniform(), y = random.uniform(), radius = 0.07F + 0.11F * random.uniform();
  return 1 - glm::smoothstep(radius - 0.05F, radius + 0.05F, glm::distance(at - cell, 0.25F + 0.5F * vec2(x, y)));
}

void paint_layer(Material& material, const VesselOptions& options) {
  // One-way transmittances: cobalt, aquamarine, nearly clear, amber, ruby, amethyst, nearly clear, emerald.
  const std::array<vec3, 8> glasses = {vec3(0.08, 0.24, 0.86), vec3(0.12, 0.74, 0.82), vec3(0.88, 0.88, 0.84),
                                       vec3(0.92, 0.60, 0.08), vec3(0.88, 0.10, 0.12), vec3(0.56, 0.14, 0.72),
                                       vec3(0.84, 0.88, 0.88), vec3(0.12, 0.72, 0.32)};
  Random random(options.seed);
  const Waves swirl(random, 3), ripple(random, 13), drift(random, 4), bunch(random, 9), cloud(random, 30);
  const float twist = static_cast<float>(random.uniform(0.9, 1.3)) * (options.seed % 2 == 1 ? 1.0F : -1.0F);
  const auto aspect = static_cast<float>(material.layer.length_mm() / (kTurn * material.layer.max_radius_mm()));
  const ivec2 size(options.map_width, std::lround(static_cast<float>(options.map_width) * aspect));
  material.diffuse = material.transmission = material.reflection = Image(size.x, size.y);
  parallel_for(size.y, [&](int y) {
    for (int x = 0; x < size.x; ++x) {
      const vec2 uv = (vec2(x, y) + 0.5F) / vec2(size);
      const float stream = 8 * glm::fract(2 * uv.x + twist * uv.y + 0.12F * swirl(uv) + 0.015F * ripple(uv));
      const auto band = static_cast<size_t>(stream);
      const vec3 glass =
          glm::mix(glasses[band % 8], glasses[(band + 1) % 8], glm::smoothstep(0.62F, 1.0F, glm::fract(stream)));

      const float thread = 17 * (uv.x - 0.3F * twist * uv.y + 0.035F * drift(uv) + 0.005F * bunch(uv));
      const float half_width = 0.045F + 0.025F * bunch(uv + 0.5F);
      const float on_thread =
          1 - glm::smoothstep(half_width - 0.02F, half_width + 0.02F, std::abs(glm::fract(thread) - 0.5F));
      const float white = std::max(on_thread, fleck_cover(uv, aspect, options.seed));

      const float haze = 0.07F + 0.035F * cloud(uv);
      const vec3 diffuse = glm::mix(haze * glass, vec3(0.84, 0.83, 0.80), white);
      const vec3 transmission = (1 - white) * (1 - haze) * glass;
      material.diffuse(x, y) = diffuse;
      material.transmission(x, y) = transmission;
      material.reflection(x, y) =
          reflection_from(layer_over_liquid(diffuse, transmission, kMilkReflectance), kMilkReflectance);
    }
  });
}

}  // namespace

Material art_glass_vase(const VesselOptions& options) {
  Material material;
  material.outer = outer_profile(options);
  material.wall_mm = options.wall_mm;
  std::vector<dvec2> layer = inset(material.outer, options.wall_mm).points();
  const double floor_mm = options.wall_mm + 0.03 * options.height_mm;
  std::erase_if(layer, [&](dvec2 point) { return point.y < floor_mm || point.y > options.height_mm; });
  material.layer = Profile(layer);
  paint_layer(material, options);
  return material;
}

}  // namespace milkink
