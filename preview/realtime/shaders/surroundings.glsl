// What lies round an object: the sky, and its own cube map.
#include "anisotropic.glsl"
#include "lathe.glsl"

uniform sampler2D u_sky;
uniform samplerCube u_cube;
// The cube map's centre, and its side in texels.
uniform vec4 u_cube_place;

// `spread` is the half angle of the ray's cone, which picks the mip level.
vec3 sky_along(vec3 d, float spread) {
#ifdef SKY_PICTURE
  vec2 uv = vec2(turn_of(vec3(-d.x, 0.0, d.z)), 2.0 * turn_of(vec3(length(d.xz), 0.0, d.y)));
  return textureLod(u_sky, uv, log2(spread * float(textureSize(u_sky, 0).y) * 2.0 / PI)).rgb;
#else
  // Without a picture the sky changes with height alone.
  return textureLod(u_sky, vec2(0.5, 0.5 - 0.5 * d.y), 0.0).rgb;
#endif
}

// Where the ray meets what the cube map shows, as a direction from its centre. The map holds distances, so the guess
// is moved along the ray until it is as far away as the map says (Szirmay-Kalos and others, "Approximate Ray-Tracing
// on the GPU with Distance Impostors", 2005). `guess_mm` is the distance to the floor, or FAR_MM.
vec3 cube_direction(vec3 origin, vec3 direction, float guess_mm, float level) {
  vec3 from = origin - u_cube_place.xyz;
  float along = dot(from, direction), aside = dot(from, from) - along * along, t = min(guess_mm, 1e6);
  for (int i = 0; i < 2; ++i) {
    float there_mm = 1e3 / max(textureLod(u_cube, from + t * direction, level).a, 1e-3);
    t = clamp(sqrt(max(there_mm * there_mm - aside, 0.0)) - along, 0.0, guess_mm);
  }
  return from + t * direction;
}

float cube_level(float spread) { return max(log2(spread * u_cube_place.w), 0.0); }

// The cube map along a ray that changes by `dx` and `dy` from pixel to pixel. Filtering over that keeps silhouettes,
// where a whole wall is squeezed into a pixel, from sparkling.
vec3 cube_along(vec3 origin, vec3 direction, float guess_mm, float spread, vec3 dx, vec3 dy) {
  Footprint footprint = footprint_of(dx, dy);
  float level = cube_level(max(spread, 0.5 * footprint.width));
  vec3 look = normalize(cube_direction(origin, direction, guess_mm, level)), sum = vec3(0.0);
  for (int tap = 0; tap < TAPS; ++tap) sum += textureLod(u_cube, look + tap_offset(tap) * footprint.step, level).rgb;
  return sum / float(TAPS);
}
