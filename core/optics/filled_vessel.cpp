#include "core/optics/filled_vessel.h"

#include "core/base/parallel.h"
#include "core/image/resize.h"
#include "core/optics/fresnel.h"

namespace milkink {

FilledVessel::FilledVessel(const Profile& outer, const Profile& layer, double wall_mm, double ior, Image reflectance,
                           float liquid)
    : layer_(layer),
      wall_{radius_curve_of(outer), wall_mm, ior},
      lathe_(wall_mm > 0 ? filled_vessel_lathe(outer, layer) : Lathe({Profile(), layer})),
      glow_(lathe_, layer, wall_mm, ior, 160),
      reflectance_(std::move(reflectance)),
      coarse_reflectance_(resize(reflectance_, glow_.size())),
      liquid_(liquid) {}

Image FilledVessel::direct_light(const Lamp& lamp) const {
  Image light(glow_.size().x, glow_.size().y);
  parallel_for(light.height, [&](int y) {
    const double outer_y_mm = outer_y_over(wall_, layer_.point_at(layer_.arc_at_v((y + 0.5) / light.height)));
    for (int x = 0; x < light.width; ++x) {
      light(x, y) = vec3(irradiance_on_layer(wall_, {kTurn * (x + 0.5) / light.width, outer_y_mm}, lamp));
    }
  });
  return light;
}

Image FilledVessel::light_on_layer(const Image& direct, double angle) const {
  Image turned = direct;
  for (int y = 0; y < direct.height; ++y) {
    for (int x = 0; x < direct.width; ++x) {
      turned(x, y) = sample_map(direct, (vec2(x, y) + 0.5F) / vec2(direct.size()) + vec2(angle / kTurn, 0));
    }
  }
  Image light = turned;
  for (int bounce = 0; bounce < 7; ++bounce) {  // each adds at most half of what the one before did
    for (size_t i = 0; i < light.pixels.size(); ++i) light.pixels[i] *= coarse_reflectance_.pixels[i];
    light = glow_.gather(light);
    for (size_t i = 0; i < light.pixels.size(); ++i) light.pixels[i] += turned.pixels[i];
  }
  return light;
}

FilledVessel::Sight FilledVessel::look(vec3 origin, vec3 direction, const Image& light,
                                       const std::function<vec3(vec3, vec3)>& beyond) const {
  const auto ior = static_cast<float>(wall_.ior);
  Sight sight;
  float weight = 1;
  bool in_glass = false;
  for (int bounce = 0; bounce < 6; ++bounce) {
    const auto hit = lathe_.intersect(origin, direction);
    if (!hit) return {sight.radiance + weight * beyond(origin, direction), sight.route};
    sight.route = 4 * sight.route + (bounce == 0 ? 1 : 0) + hit->part;
    if (bounce == 0 && hit->part == kLayerPart) sight.route = kStraightToLayer;  // opaque, so there is no glass
    if (hit->part != kGlassPart) {
      const vec2 uv(hit->uv().x, hit->part == kLayerPart ? hit->v : hit->part == kLiquidTopPart ? 0 : 1);
      const vec3 radiosity = hit->part == kLayerPart ? sample_map(reflectance_, uv) * sample_map(light, uv)
                                                     : 0.3F * liquid_ * sample_map(light, uv);  // lit at a graze
      sight.radiance += weight * radiosity / static_cast<float>(kPi * (in_glass ? ior * ior : 1));
      sight.uv = uv;
      return sight;
    }
    const float side = hit->from_front ? 1 : -1, eta = hit->from_front ? ior : 1 / ior;
    const vec3 normal = side * hit->normal, off = side * lathe_.clearance_mm() * hit->span_normal;
    const float reflected = fresnel(std::max(-glm::dot(direction, normal), 0.0F), eta);
    if (hit->from_front)
      sight.radiance += weight * reflected * beyond(hit->point + off, glm::reflect(direction, normal));
    if (reflected < 1) {
      weight *= 1 - reflected;
      in_glass = hit->from_front;
      origin = hit->point - off;
      direction = glm::normalize(glm::refract(direction, normal, 1 / eta));
    } else if (hit->from_front) {
      break;
    } else {
      origin = hit->point + off;
      direction = glm::reflect(direction, normal);
    }
  }
  return sight;
}

}  // namespace milkink
