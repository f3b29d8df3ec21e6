// A mesh: the lights, the ambient light with its occlusion, and its cube map.
#include "common.glsl"
#include "ambient.glsl"
#include "eye.glsl"
#include "finish.glsl"
#include "floor.glsl"
#include "lights.glsl"
#include "surroundings.glsl"

uniform sampler2D u_caustics, u_caustics_reach;
uniform vec3 u_caustics_centre;
in vec3 v_position, v_normal;
in vec2 v_uv;
out vec4 o_colour;

// The photons that landed here: see `ObjectCaustics`.
vec3 caustics(vec3 normal) {
  float distance_mm = distance(v_position, u_caustics_centre);
  vec3 direction = (v_position - u_caustics_centre) / max(distance_mm, 1e-6);
  vec2 uv = vec2(turn_of(direction), 0.5 - 0.5 * direction.y), reach = textureLod(u_caustics_reach, uv, 0.0).xy;
  bool reached = dot(direction, normal) < 0.0 && distance_mm > reach.x && distance_mm < reach.y;
  return reached ? textureLod(u_caustics, uv, 0.0).rgb : vec3(0.0);
}

void main() {
  vec3 to_eye = normalize(u_eye - v_position), face = normalize(v_normal);
  // Both sides are lit. At a silhouette the smooth normal may lean away although the triangle does not.
  vec3 triangle = cross(dFdx(v_position), dFdy(v_position));
  face = dot(face, triangle) * dot(to_eye, triangle) < 0.0 ? -face : face;
  vec3 normal = mapped_normal(face, v_position, v_uv);
  normal = normalize(normal + to_eye * max(0.02 - dot(normal, to_eye), 0.0));
  float cos_in = dot(normal, to_eye);
  Finish finish = finish_at(v_uv, dFdx(v_uv), dFdy(v_uv));

  vec3 mirrored = reflect(-to_eye, normal), dx = dFdx(mirrored), dy = dFdy(mirrored), irradiance, highlights;
  float spread = min((u_pass == 0 ? 0.35 : 0.15) * (length(dx) + length(dy)) + 1e-4, 0.1);
  direct_light(v_position, normal, 1.5 * face, to_eye, u_alpha, spread, irradiance, highlights);
  vec3 radiance = diffuse_share(finish, cos_in) * (irradiance + caustics(face) + open_share() * ambient_light(normal)) / PI;
#if FINISH != MATTE
  vec3 share = mirrored_share(finish, cos_in);
  radiance += dimmed(share * highlights, u_brightest) + share * cube_along(v_position, mirrored, 2.0 * u_alpha, dx, dy);
#endif
#if FINISH == GLASS
  // A ball turns the ray as far again when it leaves, and other shapes are taken to do the same.
  vec3 inside = refract(-to_eye, normal, 1.0 / u_ior), leaving = reflect(to_eye, inside);
  vec3 exit = v_position + inside * 2.0 * dot(inside, u_cube_place.xyz - v_position);
  radiance += (1.0 - share) * (1.0 - share) * finish.colour * finish.colour *
              cube_along(exit, leaving, u_alpha, dFdx(leaving), dFdy(leaving));
#endif
  o_colour = with_nearness(radiance, distance(u_eye, v_position));
}
