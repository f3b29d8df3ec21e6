// What lies round an object: the sky, and its own cube map.
#include "anisotropic.glsl"
#include "floor.glsl"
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

// 1 if a texel of that nearness along `look` shows something other than the floor, and 0 if it lies at its height.
float off_floor(vec3 look, float nearness, float level) {
  float height = u_cube_place.y * 1e-3 * nearness + normalize(look).y;
  return smoothstep(0.5, 1.5, height * u_cube_place.w * exp2(-level));
}

// The cube map along a ray that changes by `dx` and `dy` from pixel to pixel. Filtering over that keeps silhouettes,
// where a whole wall is squeezed into a pixel, from sparkling.
vec3 cube_along(vec3 origin, vec3 direction, float spread, vec3 dx, vec3 dy) {
  Footprint footprint = footprint_of(dx, dy);
  float cone = max(max(spread, 0.5 * footprint.width), 1.0 / u_cube_place.w), level = log2(cone * u_cube_place.w);
  float floor_mm = floor_distance(origin, direction);
  vec3 look = normalize(cube_direction(origin, direction, floor_mm, level));
  vec4 mean = vec4(0.0);
  for (int tap = 0; tap < TAPS; ++tap) mean += textureLod(u_cube, look + tap_offset(tap) * footprint.step, level) / float(TAPS);
  // A ray that clears the floor's edge sees sky that the floor hides from the map's centre. Gloss blurs that edge away.
  bool clears = floor_mm >= FAR_MM && direction.y < 0.0 && u_floor.x < u_floor.z && origin.y > 0.0;
  float sky = clears ? (1.0 - off_floor(look, mean.a, level)) * (1.0 - smoothstep(0.0, 0.1, spread)) : 0.0;
  return mix(mean.rgb, sky_along(direction, cone), sky);
}
