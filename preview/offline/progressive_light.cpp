#include "preview/offline/progressive_light.h"

#include "core/base/parallel.h"
#include "preview/offline/light_field.h"

namespace milkink {
namespace {

constexpr long kPhotonsPerPath = 6;

Image all_light(const LightField::Patch& patch) {
  const bool finer = patch.focused.fine.width >= patch.bounced.width;
  Image sum = finer ? patch.focused.fine : patch.bounced;
  const Image& other = finer ? patch.bounced : patch.focused.fine;
  parallel_for(sum.height, [&](int y) {
    for (int x = 0; x < sum.width; ++x) sum(x, y) += sample_map(other, (vec2(x, y) + 0.5F) / vec2(sum.size()));
  });
  return sum;
}

}  // namespace

ProgressiveLight::ProgressiveLight(const Scene& scene, int texels)
    : field_(std::make_unique<LightField>(scene, LightDetail{.finest_mm = bounds_of(scene).radius() / 400,
                                                             .most_texels = static_cast<double>(texels),
                                                             .for_rasteriser = true})),
      on_objects_(field_->world()) {}

ProgressiveLight::~ProgressiveLight() = default;

LightMaps ProgressiveLight::refine(long photons) {
  field_->add_photons(photons,
                      [&](const PhotonCloud::Landing& landing, float half) { on_objects_.add(landing, half); });
  field_->resolve_photons();
  field_->add_paths(photons / kPhotonsPerPath);
  field_->resolve_paths();
  const std::vector<LightField::Patch>& patches = field_->patches();
  LightMaps maps{.floor_caustics = patches[0].focused.fine,
                 .floor_bounced = patches[0].bounced,
                 .chart = field_->floor_chart(),
                 .object_caustics = on_objects_.resolve(field_->photon_count()),
                 .photons = field_->photon_count()};
  for (size_t i = 1; i < patches.size(); i += 2)
    maps.layers.push_back({all_light(patches[i]), all_light(patches[i + 1])});
  return maps;
}

}  // namespace milkink
