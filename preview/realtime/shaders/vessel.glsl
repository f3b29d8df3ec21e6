// A vessel's settings, its three maps, and the light that photons found on its layer.
#include "fresnel.glsl"
#include "layer.glsl"

uniform sampler2D u_diffuse, u_transmission, u_reflection, u_front_light, u_back_light;
uniform vec2 u_map_v;
uniform float u_glass_ior, u_glass_alpha, u_backlight;
uniform float u_level_mm, u_liquid_ior, u_liquid_reflectance;

vec3 map_at(sampler2D map, vec2 uv) { return textureLod(map, vec2(uv.x, u_map_v.x + u_map_v.y * uv.y), 0.0).rgb; }

// What the layer does to a ray, where `uv` is on the layer's own profile.
struct LayerLook {
  vec3 glow, mirror, clear;
};

LayerLook look_at_layer(vec2 uv, bool front, bool wet, float cos_in, float eta) {
  vec3 diffuse = map_at(u_diffuse, uv), transmission = map_at(u_transmission, uv);
  LayerLobes lobes = layer_lobes(diffuse, transmission, map_at(u_reflection, uv), u_backlight, cos_in, eta);
#if defined(OPAQUE)
  lobes = LayerLobes(diffuse, vec3(0.0), vec3(0.0), vec3(0.0));
#elif defined(OPAQUE_LIQUID)
  if (wet) lobes = LayerLobes(layer_over_liquid(diffuse, transmission, u_liquid_reflectance), vec3(0.0), vec3(0.0), vec3(0.0));
#endif
  vec3 on_front = textureLod(u_front_light, uv, 0.0).rgb, on_back = textureLod(u_back_light, uv, 0.0).rgb;
  vec3 glow = front ? lobes.diffuse * on_front + lobes.backlight * on_back : lobes.diffuse * on_back + lobes.backlight * on_front;
  return LayerLook(glow / PI, lobes.mirror, lobes.clear);
}
