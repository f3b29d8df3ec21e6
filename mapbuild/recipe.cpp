#include "mapbuild/recipe.h"

#include <memory>
#include <span>

#include "core/image/colour.h"
#include "core/image/resize.h"
#include "core/optics/filling.h"
#include "core/optics/fresnel.h"
#include "core/optics/wall_glow.h"

namespace milkink {
namespace {

constexpr int kGlowColumns = 640;

/// What the wall does to each row on the centre line.
struct RowOptics {
  float radiosity_per_light;  // from a rollout's value to the layer's radiosity, in units of the lamp
  float direct;               // the lamp's own irradiance on the layer
};

std::vector<RowOptics> row_optics(const RecipeInputs& inputs) {
  const Wall& wall = inputs.rig.wall;
  const dvec3 eye = camera_of(inputs.rig.lens, inputs.rig.viewpoint).eye;
  const auto ior = static_cast<float>(wall.ior);
  std::vector<RowOptics> rows;
  for (const double y_mm : inputs.layout.outer_y_mm) {
    const auto cosine = static_cast<float>(std::max(crossing_towards(wall, {0, y_mm}, eye).cosine, 0.15));
    // A row that the lamp barely reaches is lit by the room, which we cannot measure: do not divide by nearly nothing.
    rows.push_back({static_cast<float>(inputs.lamp.on_card) * ior * ior / (1 - fresnel(cosine, ior)),
                    static_cast<float>(std::max(irradiance_on_layer(wall, {0, y_mm}, inputs.lamp.lamp), 0.1))});
  }
  return rows;
}

/// A row's channels as one run of numbers, which the compiler can work on four at a time.
std::span<float> numbers_of(std::vector<vec3>& row) { return {&row[0].r, 3 * row.size()}; }

void clamp_to_one(std::vector<vec3>& row) {
  for (float& value : numbers_of(row)) value = std::min(value, 1.0F);
}

/// The layer's reflectance in one pass: its radiosity over all the light that falls on it.
class Reflectance {
 public:
  Reflectance(const SeenPass& pass, std::vector<RowOptics> rows, const WallGlow& glow)
      : rollout_(pass.rollout), rows_(std::move(rows)), radiosity_(resize(pass.reduced, glow.size())) {
    for (int y = 0; y < radiosity_.height; ++y) {
      for (int x = 0; x < radiosity_.width; ++x) radiosity_(x, y) *= coarse_row(y).radiosity_per_light;
    }
    // When a texel is on the centre line, its neighbours are not, and so are lit differently.
    from_wall_ = glow.gather(radiosity_, [&](double angle, int y) {
      return pass.lighting->shading_at(angle, (y + 0.5) / radiosity_.height);
    });
  }

  /// The strength of lamp at which the brightest areas have the reflectance given: they are taken to be clear glass.
  float strength_for(float brightest) const {
    std::vector<float> strengths;
    for (int y = 0; y < radiosity_.height; ++y) {
      for (int x = 0; x < radiosity_.width; ++x)
        strengths.push_back(max_channel(radiosity_(x, y) / brightest - from_wall_(x, y)) / coarse_row(y).direct);
    }
    return std::max(quantile(std::move(strengths), 0.97), 1e-6F);
  }

  std::vector<vec3> row(int y, float strength) const {
    const int width = rollout_.size.x, coarse = from_wall_.width;
    std::vector<vec3> values(width), factors(coarse + 2);
    rollout_.read(y, values.data());
    const float v = (static_cast<float>(y) + 0.5F) / static_cast<float>(rollout_.size.y);
    for (int i = 0; i < coarse + 2; ++i) {
      factors[i] = rows_[y].radiosity_per_light /
                   (strength * rows_[y].direct +
                    sample_map(from_wall_, {(static_cast<float>(i) - 0.5F) / static_cast<float>(coarse), v}));
    }
    // The factor is smooth, so it goes in a straight line from each coarse texel to the next.
    const float stride = static_cast<float>(coarse) / static_cast<float>(width);
    for (int i = 0, x = 0; i <= coarse; ++i) {
      const int end = std::min(static_cast<int>(std::ceil((static_cast<float>(i) + 0.5F) / stride - 0.5F)), width);
      const vec3 step = stride * (factors[i + 1] - factors[i]);
      vec3 factor =
          glm::mix(factors[i], factors[i + 1], (static_cast<float>(x) + 0.5F) * stride + 0.5F - static_cast<float>(i));
      for (; x < end; ++x, factor += step) values[x] *= factor;
    }
    clamp_to_one(values);
    return values;
  }

 private:
  const RowOptics& coarse_row(int y) const {
    return rows_[(2 * y + 1) * rows_.size() / (size_t{2} * radiosity_.height)];
  }

  ImageRows rollout_;
  std::vector<RowOptics> rows_;
  Image radiosity_, from_wall_;
};

using RowMaker = std::function<std::vector<vec3>(int)>;

RowMaker as_seen(const ImageRows& rollout) {
  return [rollout](int y) {
    std::vector<vec3> values(rollout.size.x);
    rollout.read(y, values.data());
    clamp_to_one(values);
    return values;
  };
}

/// The reflectance over milk, and then over ink.
std::vector<RowMaker> physical_reflectances(const RecipeInputs& inputs) {
  const Wall& wall = inputs.rig.wall;
  const Profile& layer = inputs.layout.layer;
  const double glass_mm = inputs.passes.size() == 2 ? wall.thickness_mm : 0;
  const WallGlow glow(glass_mm > 0 ? filled_vessel_lathe(profile_of(wall.outer), layer) : Lathe(), layer, glass_mm,
                      wall.ior, kGlowColumns);
  const std::vector<RowOptics> rows = row_optics(inputs);
  std::vector<RowMaker> makers;
  float strength = 1;
  for (const SeenPass& pass : inputs.passes) {
    const auto reflectance = std::make_shared<Reflectance>(pass, rows, glow);
    if (makers.empty() && !inputs.by_card) strength = reflectance->strength_for(inputs.milk_reflectance);
    makers.emplace_back([reflectance, strength](int y) { return reflectance->row(y, strength); });
  }
  return makers;
}

}  // namespace

MapRows separate(const RecipeInputs& inputs, Recipe recipe) {
  // An opaque vessel in unknown light, such as a studio's, is best left as it looks.
  const bool physical = recipe == Recipe::kPhysical && (inputs.passes.size() == 2 || inputs.lamp.given);
  const std::vector<RowMaker> reflectances =
      physical ? physical_reflectances(inputs)
               : std::vector{as_seen(inputs.passes.front().rollout), as_seen(inputs.passes.back().rollout)};
  const RowMaker over_milk = reflectances.front(), over_ink = reflectances.back();
  const float milk = inputs.milk_reflectance;
  const ivec2 size = inputs.passes[0].rollout.size;
  const auto diffuse = [=](int y, vec3* row) { std::copy_n(over_ink(y).begin(), size.x, row); };
  const auto transmission = [=](int y, vec3* row) {
    std::vector<vec3> filled = over_milk(y), alone = over_ink(y);
    const std::span<float> a = numbers_of(filled), b = numbers_of(alone);
    for (size_t i = 0; i < a.size(); ++i)
      a[i] = physical ? transmission_from(a[i], b[i], milk) : std::max(a[i] - b[i], 0.0F);
    std::copy(filled.begin(), filled.end(), row);
  };
  const auto reflection = [=](int y, vec3* row) {
    std::vector<vec3> filled = over_milk(y);
    for (float& value : numbers_of(filled)) value = reflection_from(value, milk);
    std::copy(filled.begin(), filled.end(), row);
  };
  return {ImageRows{size, diffuse}, ImageRows{size, transmission}, ImageRows{size, reflection}};
}

}  // namespace milkink
