// Traces each pixel's ray through a vessel, in the vessel's own axes.
//
// A ray splits at every surface, and following every branch would never end. So a pixel follows three: the one that
// always takes the stronger way, the reflection off the first surface, and one drawn from all that those two left
// behind, which stands for the rest. Only the last is noisy, and it is faint.
#include "common.glsl"
#include "eye.glsl"
#include "outside.glsl"
#include "vessel_surface.glsl"

uniform mat4 u_local_from_world, u_world_from_local;
// Its bounding sphere, and how far a ray starts off a surface.
uniform vec4 u_sphere;
uniform float u_clearance_mm;
uniform int u_bounces;
// The index for red, green and blue, and how many of them to trace.
uniform vec3 u_iors;
uniform int u_colours;
out vec4 o_colour;

const float FAINTEST = 2e-3;

struct Path {
  vec3 origin, direction, weight;
};

// One of the branches that were left behind, drawn in proportion to its weight.
Path spare;
float spare_total, random;

// True with that probability. It leaves `random` evenly spread for the next choice.
bool choose(float probability) {
  bool chosen = random < probability;
  random = min(chosen ? random / probability : (random - probability) / max(1.0 - probability, 1e-6), 0.99999);
  return chosen;
}

void leave_behind(Path path) {
  float weight = largest(path.weight);
  spare_total += weight;
  if (choose(weight / max(spare_total, 1e-12))) spare = Path(path.origin, path.direction, path.weight / weight);
}

// `first_mm` is how far the first surface is, or kNoHit.
vec3 trace(Path path, float ior, float spread, out float first_mm) {
  vec3 radiance = vec3(0.0), randoms = pixel_random();
  Path reflection = Path(path.origin, path.direction, vec3(0.0));
  spare = reflection;
  spare_total = 0.0;
  random = randoms.x;
  first_mm = kNoHit;
  int branch = 0, last_branch = u_pass == 0 ? 1 : 2, bounces = 0;
  bool first = true;
  while (branch <= last_branch) {
    bool inside = largest(path.weight) > 0.0;
    while (inside) {
      int span;
      float t = nearest_span(path.origin, path.direction, span);
      first_mm = first ? t : first_mm;
      if (t >= kNoHit) break;
      Hit hit = hit_on(span, path.origin + t * path.direction);
      Split split = split_at(hit, path.direction, t, ior, fract(randoms.yz + float(bounces) * vec2(0.618034, 0.414214)));
      vec3 weight = path.weight * split.arrives, off = split.face * u_clearance_mm;
      radiance += weight * split.glow;
      Path back = Path(hit.point + off, split.mirrored, weight * split.mirror);
      Path on = Path(hit.point - off, split.refracted, weight * split.clear);
      float share = largest(back.weight) / max(largest(back.weight) + largest(on.weight), 1e-12);
      bool by_chance = branch == 2, turns = choose(by_chance ? share : float(share > 0.5 && !first));
      Path other = turns ? on : back;
      path = turns ? back : on;
      if (by_chance) path.weight /= max(turns ? share : 1.0 - share, 1e-6);
      if (first) reflection = other;
      other.weight *= float(!first);
      leave_behind(other);
      first = false;
      inside = ++bounces < u_bounces && largest(path.weight) > FAINTEST;
      path.weight *= float(inside);
    }
    if (first) break;

    vec3 origin = (u_world_from_local * vec4(path.origin, 1.0)).xyz, direction = normalize(mat3(u_world_from_local) * path.direction);
    Outside seen = look_outside(origin, direction, spread);
    // A glint that was found by chance would be a speck.
    bool by_chance = branch == 2 || (branch == 0 && u_glass_alpha > 0.0);
    radiance += path.weight * seen.radiance + dimmed(path.weight * seen.glints, (by_chance ? 0.08 : 1.0) * u_brightest);

#if FINISH != MATTE
    // A mirrored floor sends the same branch on, so that the vessel is seen in it through itself.
    vec3 up = reflect(direction, facet_normal(vec3(0.0, 1.0, 0.0), u_alpha, randoms.yz));
    path = Path((u_local_from_world * vec4(seen.point.x, 0.0, seen.point.z, 1.0)).xyz,
                normalize(mat3(u_local_from_world) * vec3(up.x, abs(up.y), up.z)), path.weight * seen.mirrored);
    path.origin += path.direction * max(dot(u_sphere.xyz - path.origin, path.direction) - u_sphere.w, 0.0);
    if (largest(path.weight) > 5.0 * FAINTEST && ++bounces < u_bounces) continue;
#endif
    bounces = 0;
    path = ++branch == 1 ? reflection : Path(spare.origin, spare.direction, spare.weight * spare_total);
  }
  return radiance;
}

void main() {
  vec3 ray = pixel_ray(), eye = (u_local_from_world * vec4(u_eye, 1.0)).xyz, direction = mat3(u_local_from_world) * ray;
  float per_mm = length(direction);
  direction /= per_mm;
  // Starting near the vessel keeps the quadratics' numbers small.
  float to_centre = dot(u_sphere.xyz - eye, direction), start = max(to_centre - u_sphere.w, 0.0), first_mm;
  // A pixel's cone widens by about its footprint over the wall's radius.
  float spread = (u_pass == 0 ? 6.0 : 3.0) * u_pixel_angle * max(to_centre / u_sphere.w, 1.0) + u_glass_alpha;
  Path path = Path(eye + start * direction, direction, vec3(1.0));
#ifdef DISPERSES
  vec3 radiance = vec3(0.0);
  for (int colour = 0; colour < u_colours; ++colour) {
    path.weight = u_colours == 1 ? vec3(1.0) : vec3(equal(ivec3(colour), ivec3(0, 1, 2)));
    radiance += trace(path, u_colours == 1 ? u_glass_ior : u_iors[colour], spread, first_mm);
  }
#else
  vec3 radiance = trace(path, u_glass_ior, spread, first_mm);
#endif
  if (first_mm >= kNoHit) discard;
  float distance_mm = (start + first_mm) / per_mm;
  vec4 clip = u_clip_from_world * vec4(u_eye + distance_mm * ray, 1.0);
  gl_FragDepth = 0.5 + 0.5 * clip.z / clip.w;
  o_colour = with_nearness(radiance, distance_mm);
}
