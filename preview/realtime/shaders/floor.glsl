// The floor's extent, and the light that photons found for it (see `LightMaps`).
#include "floor_chart.glsl"

uniform vec4 u_floor;  // low x and z, then high
uniform vec4 u_chart, u_chart_ends;
uniform sampler2D u_floor_caustics, u_floor_bounced;

float floor_distance(vec3 origin, vec3 direction) {
  float t = max(origin.y, 0.0) / max(-direction.y, 1e-9);
  vec2 at = origin.xz + t * direction.xz;
  return direction.y < 0.0 && all(greaterThanEqual(at, u_floor.xy)) && all(lessThanEqual(at, u_floor.zw)) ? t : FAR_MM;
}

vec3 floor_caustics(vec3 point) { return textureLod(u_floor_caustics, floor_uv(point.xz, u_chart, u_chart_ends), 0.0).rgb; }
vec3 floor_bounced(vec3 point) { return textureLod(u_floor_bounced, floor_uv(point.xz, u_chart, u_chart_ends), 0.0).rgb; }
