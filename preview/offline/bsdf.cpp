// Rough surfaces are GGX (Walter and others, 2007) with Smith's height-correlated masking. Facets are drawn as in
// Dupuy and Benyoub, "Sampling visible GGX normals with spherical caps" (2023).

#include "preview/offline/bsdf.h"

namespace milkink {
namespace {

/// Smith's Λ: the hidden area of facets over the visible.
float hidden(float alpha, float cosine) {
  const float cos2 = std::max(cosine * cosine, 1e-12F);
  return (std::sqrt(1 + alpha * alpha * std::max(1 - cos2, 0.0F) / cos2) - 1) / 2;
}

vec3 visible_facet(vec3 normal, float alpha, vec3 view, vec2 u) {
  const mat3 frame = frame_about(normal);
  const vec3 stretch(alpha, alpha, 1), eye = glm::normalize((view * frame) * stretch);
  const vec2 disc = on_disc(u);
  const float drop = glm::dot(disc, disc) * (1 + eye.z);
  const vec3 on_cap(disc * std::sqrt((1 + eye.z) * std::max(2 - drop, 0.0F)), 1 - drop);
  return frame * glm::normalize((on_cap + eye) * stretch + vec3(0, 0, 1e-12F));
}

}  // namespace

Bounce sample_rough(const Bsdf& bsdf, vec3 incoming, Sampler& sampler) {
  Bounce bounce =
      Facet(bsdf, visible_facet(bsdf.normal, bsdf.alpha, -incoming, sampler.pair()), incoming).sample(sampler);
  const float cos_out = glm::dot(bounce.direction, bsdf.normal);
  if (bounce.through ? cos_out >= 0 : cos_out <= 0) return {};
  const float seen = 1 + hidden(bsdf.alpha, glm::dot(incoming, bsdf.normal));
  bounce.weight *= seen / (seen + hidden(bsdf.alpha, cos_out));
  return bounce;
}

Bounce sample_any(const Bsdf& bsdf, vec3 incoming, Sampler& sampler) {
  const float back = max_channel(bsdf.diffuse), scattered = back + max_channel(bsdf.backlight);
  if (scattered == 0) return sample_specular(bsdf, incoming, sampler);
  const SpecularShares shares = specular_shares(bsdf, -glm::dot(incoming, bsdf.normal));
  const float specular = max_channel(shares.mirror) + max_channel(shares.clear), all = specular + scattered;
  if (specular > 0 && sampler.choose(specular / all)) {
    Bounce bounce = sample_specular(bsdf, incoming, sampler);
    bounce.weight *= all / specular;
    return bounce;
  }
  if (back < scattered && !sampler.choose(back / scattered)) {
    return {cosine_direction(-bsdf.normal, sampler.pair()), bsdf.backlight * (all / max_channel(bsdf.backlight)), true};
  }
  const vec3 direction = cosine_direction(bsdf.normal, sampler.pair());
  return {direction, bsdf.diffuse * (all / back * through_coat(bsdf, glm::dot(direction, bsdf.normal))), false};
}

vec3 rough_reflection(const Bsdf& bsdf, float alpha, vec3 incoming, vec3 outgoing) {
  const float cos_in = -glm::dot(incoming, bsdf.normal), cos_out = glm::dot(outgoing, bsdf.normal);
  if (cos_in <= 0 || cos_out <= 0) return vec3(0);
  const vec3 facet = glm::normalize(outgoing - incoming), across = glm::cross(facet, bsdf.normal);
  const float facets =
      1 / (kPiF * square(glm::dot(across, across) / alpha + alpha * square(glm::dot(facet, bsdf.normal))));
  const float unhidden = 1 / (1 + hidden(alpha, cos_in) + hidden(alpha, cos_out));
  return specular_shares(bsdf, glm::dot(outgoing, facet)).mirror * (facets * unhidden / (4 * cos_in));
}

}  // namespace milkink
