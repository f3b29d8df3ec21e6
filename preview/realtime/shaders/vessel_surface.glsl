// What happens to a ray at one of a vessel's surfaces. It follows World::meet_vessel of the offline renderer.
#include "ambient.glsl"
#include "lathe_search.glsl"
#include "vessel.glsl"

const int PART_GLASS = 0, PART_LAYER = 1, PART_LIQUID = 2;

uniform float u_lip_v;
uniform vec3 u_absorption_per_mm;
// A rough figure for the light on milk that no layer covers, which photons do not map.
uniform vec3 u_light_on_liquid;

struct Split {
  // The share of the ray that gets here through the glass, and what it finds.
  vec3 arrives, glow;
  vec3 mirror, clear, mirrored, refracted;
  // The span's normal on the ray's side.
  vec3 face;
};

Split split_at(Hit hit, vec3 direction, float distance_mm, float glass_ior, vec2 random) {
  bool front = dot(hit.span_normal, direction) < 0.0, layer = hit.part == PART_LAYER, wet = false;
#ifdef LIQUID
  wet = hit.part == PART_LIQUID || ((layer || hit.v < u_lip_v) && hit.point.y < u_level_mm);
#endif
  float cavity = wet ? u_liquid_ior : 1.0;
#ifdef FUSED
  bool on_glass = hit.part != PART_LIQUID;
#else
  bool on_glass = hit.part == PART_GLASS;
#endif
  // The indices at the surface's front and back.
  vec2 sides = hit.part == PART_GLASS ? vec2(cavity, glass_ior) : vec2(on_glass ? glass_ior : layer ? cavity : 1.0, cavity);
  float eta = sides.x == sides.y ? 1.0 : front ? sides.y / sides.x : sides.x / sides.y;

  Split split;
  split.face = front ? hit.span_normal : -hit.span_normal;
  vec3 normal = front ? hit.normal : -hit.normal;
#ifdef ROUGH
  normal = facet_normal(normal, hit.part == PART_GLASS && hit.v >= u_lip_v ? u_glass_alpha : 0.0, random);
#endif
  normal = dot(normal, direction) < 0.0 ? normal : split.face;
  float cos_in = -dot(normal, direction), reflected = fresnel(cos_in, eta);
  LayerLook look = LayerLook(vec3(0.0), vec3(reflected), vec3(1.0 - reflected));
#ifdef LAYER
  if (layer) look = look_at_layer(vec2(turn_of(hit.point), hit.v), front, wet, cos_in, eta);
#endif
#ifdef OPAQUE_LIQUID
#ifdef LAYER
  bool bare = hit.part == PART_LIQUID;
#else
  bool bare = wet;
#endif
  if (bare) look = LayerLook(look.clear * u_liquid_reflectance * (u_light_on_liquid + ambient_light(normal)) / PI, look.mirror, vec3(0.0));
#endif
  split.arrives = vec3(1.0);
#ifdef ABSORBS
  split.arrives = exp(-u_absorption_per_mm * (on_glass && front == layer ? distance_mm : 0.0));
#endif
  split.glow = look.glow;
  split.mirror = look.mirror;
  split.clear = look.clear;
  split.mirrored = direction + 2.0 * cos_in * normal;
  split.refracted = (direction + cos_in * normal) / eta - normal * sqrt(max(1.0 - (1.0 - cos_in * cos_in) / (eta * eta), 0.0));
  return split;
}
