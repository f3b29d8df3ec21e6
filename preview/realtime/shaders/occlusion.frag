// Ambient occlusion from the picture's own depths and normals: 1 in the open and 0 where all is hidden.
// Each method estimates the cosine-weighted share of rays that travel u_radius_mm without a hit.
//   SPHERE      Mittring, "Finding Next Gen: CryEngine 2", 2007
//   HEMISPHERE  the same test, with samples above the surface only
//   HORIZON     Bavoil, Sainz and Dimitrov, "Image-Space Horizon-Based Ambient Occlusion", 2008
#include "common.glsl"
#include "surface_buffer.glsl"

uniform float u_radius_mm;
uniform int u_pass;
out float o_open;

const int SAMPLES = 16;

// Whether `at` lies behind what the picture shows there. The test is against the plane of that surface, so the size
// of a pixel does not make a slope hide itself.
bool buried(vec3 at, Surface seen) { return seen.there && dot(at - seen.position, seen.normal) < 0.0; }

// Something far in front of the surface says nothing of what is round it. Leaving it out is what keeps halos away.
bool hides(Surface here, vec3 at) {
  Surface seen = surface_behind(at);
  vec3 to = seen.position - here.position;
  return buried(at, seen) && (length(to) < 1.5 * u_radius_mm || dot(to, here.normal) < 0.1 * u_radius_mm);
}

// A ray that meets a solid within the radius is usually still inside it at the end, so most samples lie far out.
float sample_mm(float random) { return u_radius_mm * pow(random, 0.2); }

vec3 on_circle(float turns, float z) { return vec3(vec2(cos(2.0 * PI * turns), sin(2.0 * PI * turns)) * sqrt(max(1.0 - z * z, 0.0)), z); }

#if defined(SPHERE)
// Samples come in opposite pairs, of which a plane buries exactly one. So only pairs that are both buried count.
float open_share(Surface here, float first) {
  float excess = 0.0;
  for (int i = 0; i < SAMPLES / 2; ++i) {
    vec3 random = evenly(first * float(SAMPLES / 2) + float(i));
    vec3 offset = on_circle(random.x, random.y) * sample_mm(random.z);
    excess += float(hides(here, here.position + offset) && hides(here, here.position - offset));
  }
  return 1.0 - excess / float(SAMPLES / 2);
}
#elif defined(HEMISPHERE)
float open_share(Surface here, float first) {
  mat3 axes = axes_about(here.normal);
  float hidden = 0.0;
  for (int i = 0; i < SAMPLES; ++i) {
    vec3 random = evenly(first * float(SAMPLES) + float(i));
    vec3 at = here.position + axes * on_circle(random.x, sqrt(random.y)) * sample_mm(random.z);
    hidden += float(hides(here, at));
  }
  return 1.0 - hidden / float(SAMPLES);
}
#else
// What rises less than this above the surface's plane (as a sine) is the surface itself.
const float LEAST_RISE = 0.03;

// The cosine-weighted light between the view direction and the angle h, in a slice whose normal leans by `lean`
// (Jimenez and others, "Practical Real-Time Strategies for Accurate Indirect Occlusion", 2016).
float arc(float h, float lean) { return 0.25 * (cos(lean) + 2.0 * h * sin(lean) - cos(2.0 * h - lean)); }

float open_share(Surface here, float first) {
  const int SLICES = 2, STEPS = SAMPLES / SLICES / 2;
  vec3 view = normalize(-here.position), random = evenly(first);
  mat3 axes = axes_about(view);
  float open = 0.0, whole = 0.0;
  for (int side = 0; side < 2 * SLICES; ++side) {
    vec3 along = axes * on_circle((float(side) + random.x) / float(2 * SLICES), 0.0);
    vec2 normal = vec2(dot(here.normal, along), dot(here.normal, view));
    float lean = atan(normal.x, max(normal.y, 1e-4)), flat_angle = lean + 0.5 * PI, horizon = cos(flat_angle);
    for (int step = 0; step < STEPS; ++step) {
      float reach = (float(step) + fract(random.y + 0.618034 * float(side))) / float(STEPS);
      Surface seen = surface_behind(here.position + along * u_radius_mm * reach);
      vec3 to = seen.position - here.position;
      if (seen.there && length(to) < u_radius_mm && dot(to, here.normal) > LEAST_RISE * length(to)) {
        horizon = max(horizon, dot(normalize(to), view));
      }
    }
    open += length(normal) * arc(min(acos(clamp(horizon, -1.0, 1.0)), flat_angle), lean);
    whole += length(normal) * arc(flat_angle, lean);
  }
  return open / max(whole, 1e-6);
}
#endif

void main() {
  // The samples repeat every 4 by 4 pixels, which is what the blur averages.
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  Surface here = surface_at(pixel);
  o_open = here.there ? open_share(here, float((u_pass & 63) * 16 + (pixel.y & 3) * 4 + (pixel.x & 3))) : 1.0;
}
