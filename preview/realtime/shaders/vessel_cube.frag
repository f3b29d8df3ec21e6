// The fast glass: one refraction, and the vessel's cube map for all that lies beyond.
#include "common.glsl"
#include "eye.glsl"
#include "floor.glsl"
#include "lights.glsl"
#include "surroundings.glsl"
#include "vessel.glsl"

uniform mat4 u_local_from_world;
in vec3 v_position, v_normal;
in vec2 v_uv;
out vec4 o_colour;

vec3 beyond(vec3 direction, float spread) {
  return cube_along(v_position, direction, spread, dFdx(direction), dFdy(direction));
}

void main() {
  vec3 to_eye = normalize(u_eye - v_position), normal = normalize(v_normal), irradiance, highlights;
  bool front = dot(normal, to_eye) > -0.1;
  normal = front ? normal : -normal;
  float cos_in = max(dot(normal, to_eye), 1e-3), reflected = fresnel(cos_in, u_glass_ior);
  vec3 mirrored = reflect(-to_eye, normal);
  direct_light(v_position, normal, 1.5 * normal, to_eye, u_glass_alpha, min(0.5 * length(fwidth(mirrored)) + 1e-4, 0.1), irradiance, highlights);

  LayerLook look = LayerLook(vec3(0.0), vec3(0.0), vec3(1.0));
#ifdef LAYER
  look = look_at_layer(v_uv, front, (u_local_from_world * vec4(v_position, 1.0)).y < u_level_mm, cos_in, 1.0);
#endif
#ifdef OPAQUE
  vec3 radiance = look.glow;
#else
  // The far wall is taken to be as clear as the near one.
  vec3 through = look.glow + look.clear * look.clear * beyond(refract(-to_eye, normal, 1.0 / u_glass_ior), u_glass_alpha);
  vec3 radiance = mix(through, highlights + beyond(mirrored, 2.0 * u_glass_alpha), reflected);
#endif
  o_colour = with_nearness(radiance, distance(u_eye, v_position));
}
