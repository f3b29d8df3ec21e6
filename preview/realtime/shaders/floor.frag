// The floor: the lights, what photons found, and the picture seen from the eye's mirror image.
#include "common.glsl"
#include "eye.glsl"
#include "finish.glsl"
#include "floor.glsl"
#include "lights.glsl"

uniform sampler2D u_mirror;
// The sky's irradiance where nothing hides it.
uniform vec3 u_open_sky;
in vec3 v_position, v_normal;
in vec2 v_uv;
out vec4 o_colour;

// A ray that the floor turns by `bend` lands the further off in the mirror's picture the further it has to go.
vec3 mirror_along(vec3 ray, float distance_mm, vec3 bend) {
  vec2 size = vec2(textureSize(u_mirror, 0)), at = gl_FragCoord.xy / size;
#if defined(ROUGH) || defined(NORMAL_MAP)
  float blur = u_alpha / u_pixel_angle;
  float beyond = clamp(1.0 - 1e-3 * distance_mm * textureLod(u_mirror, at, log2(max(0.5 * blur, 1.0))).a, 0.0, 1.0);
  vec4 clip = u_clip_from_world * vec4(ray + beyond * bend * vec3(1.0, -1.0, 1.0), 0.0);
  // Later passes stray for themselves, and need less of the mipmaps' blur.
  blur *= beyond * (u_pass == 0 ? 2.0 : 1.2) * max(abs(ray.y), 0.2);
  return textureLod(u_mirror, 0.5 + 0.5 * clip.xy / max(clip.w, 1e-3), log2(max(blur, 1.0))).rgb;
#else
  return textureLod(u_mirror, at, 0.0).rgb;
#endif
}

void main() {
  // The floor's corners are too far away for their interpolation to be exact.
  vec3 ray = pixel_ray();
  float distance_mm = u_eye.y / max(-ray.y, 1e-7);
  vec3 point = vec3(u_eye.x + distance_mm * ray.x, 0.0, u_eye.z + distance_mm * ray.z);
  vec2 uv = 1e-3 * point.xz;
  vec3 normal = mapped_normal(vec3(0.0, 1.0, 0.0), point, uv), irradiance, highlights;
  Finish finish = finish_at(uv, dFdx(uv), dFdy(uv));
  float cos_in = dot(normal, -ray), spread = u_pixel_angle + length(fwidth(normal));
  direct_light(point, normal, vec3(0.0), -ray, u_alpha, spread, irradiance, highlights);

  // The photons' map knows of occlusion too, but coarsely and late, so the darker of the two counts.
  vec3 bounced = floor_bounced(point);
  irradiance += floor_caustics(point) + min(bounced, max(bounced, u_open_sky) - u_open_sky * (1.0 - open_share()));
  vec3 radiance = diffuse_share(finish, cos_in) * irradiance / PI;
#ifdef MIRROR
  vec3 bend = reflect(ray, facet_normal(normal, u_alpha, pixel_random().xy)) - ray * vec3(1.0, -1.0, 1.0);
  vec3 share = mirrored_share(finish, cos_in);
  radiance += dimmed(share * highlights, u_brightest) + share * mirror_along(ray, distance_mm, bend);
#endif
  o_colour = with_nearness(u_eye.y > 0.0 ? radiance : vec3(0.0), distance_mm);
}
