// The radiance along a ray that has left a traced vessel. The floor and the lights are met exactly, and other things
// come from the vessel's cube map.
#include "finish.glsl"
#include "floor.glsl"
#include "lights.glsl"
#include "surroundings.glsl"

struct Outside {
  vec3 radiance, glints;
  // Where the floor was met, and the share that it mirrors.
  vec3 point, mirrored;
};

Outside look_outside(vec3 origin, vec3 direction, float spread) {
  float t = floor_distance(origin, direction), other = 0.0;
  bool on_floor = t < FAR_MM;
  Outside seen = Outside(vec3(0.0), vec3(0.0), on_floor ? origin + t * direction : origin, vec3(0.0));
#ifdef CUBE
  vec3 look = cube_direction(origin, direction, t, 0.0);
  vec4 texel = textureLod(u_cube, look, 0.0);
  // It shows another thing if what it shows is neither the sky nor at the floor's height.
  other = smoothstep(1e-3, 4e-3, texel.a) * (on_floor ? off_floor(look, texel.a, 0.0) : 1.0);
  seen.radiance = other * texel.rgb;
#endif

  vec3 irradiance = vec3(0.0);
#ifdef LIGHTS
  for (int light = 0; light < u_light_count; ++light) {
    Beam beam = beam_at(light, seen.point);
    irradiance += beam.irradiance * (unshadowed(light, beam, seen.point, vec3(0.0)) * max(beam.to_light.y, 0.0));
#if defined(SIZED_LIGHTS) || defined(ROUGH)
    float angle;
    seen.glints += light_along(light, beam, origin, direction, spread, angle);
#endif
  }
#endif
  seen.glints *= on_floor ? 0.0 : 1.0 - other;

  vec2 footprint = vec2(1e-3 * spread * min(t, 1e5), 0.0);
  Finish finish = finish_at(1e-3 * seen.point.xz, footprint, footprint.yx);
  irradiance += floor_caustics(seen.point) + floor_bounced(seen.point);
  seen.radiance += (1.0 - other) * (on_floor ? diffuse_share(finish, -direction.y) * irradiance / PI : sky_along(direction, spread));
  seen.mirrored = on_floor ? (1.0 - other) * mirrored_share(finish, -direction.y) : vec3(0.0);
  return seen;
}
