// The lights, one a row, as passes/gpu_lights.cpp lays them out.
uniform sampler2D u_lights;
uniform sampler2DArrayShadow u_shadows;
uniform int u_light_count;
// The brightest that a glint may be, so that no stray one sparkles.
uniform float u_brightest;

vec3 dimmed(vec3 glint, float brightest) { return glint / max(largest(glint) / brightest, 1.0); }

vec4 light_column(int light, int column) { return texelFetch(u_lights, ivec2(column, light), 0); }

// What a light sends to a point, shadows aside. A light with a size stands at another of its points in each pass.
struct Beam {
  vec3 to_light, irradiance;
  float distance_mm;  // 1 for a distant light
  vec4 place, cone;
  float texel;
};

Beam beam_at(int light, vec3 point) {
  vec4 place = light_column(light, 0), power = light_column(light, 1), axis = light_column(light, 2);
  vec4 cone = light_column(light, 3);
  vec3 to = place.xyz - point * place.w;
  float per_mm = inversesqrt(max(dot(to, to), 1e-6));
  to *= per_mm;
  float off_axis = -dot(to, axis.xyz);
  float share = smoothstep(cone.x, cone.y, off_axis) * mix(1.0, max(off_axis, 0.0), axis.w);
  return Beam(to, power.rgb * (share * per_mm * per_mm), 1.0 / per_mm, place, cone, power.w);
}

// 1 in the light and 0 in shadow. `lift` moves the point off its own surface, in texels of the shadow map.
float unshadowed(int light, Beam beam, vec3 point, vec3 lift) {
#ifdef SHADOWS
  vec3 v = point + lift * (beam.texel * beam.distance_mm) - beam.place.xyz * beam.place.w;
  float layer = beam.cone.z;
#ifdef SHADOW_CUBES
  if (beam.cone.w > 1.0) {
    vec3 size = abs(v);
    float axis = size.x >= max(size.y, size.z) ? 0.0 : size.y >= size.z ? 1.0 : 2.0;
    v = axis == 0.0 ? v.yzx : axis == 1.0 ? v.zxy : v;
    layer += 2.0 * axis + float(v.z < 0.0);
    v.z = abs(v.z);
  }
#endif
  vec4 clip = mat4(light_column(light, 6), light_column(light, 7), light_column(light, 8), light_column(light, 9)) * vec4(v, 1.0);
  vec3 at = 0.5 + 0.5 * clip.xyz / clip.w;
  // Neighbouring pixels may have gone other ways, so the derivatives are given. There is only one level.
  float lit = textureGrad(u_shadows, vec4(at.xy, layer, min(at.z, 1.0)), vec2(0.0), vec2(0.0));
  return beam.cone.w > 0.0 && clip.w > 0.0 && max(abs(clip.x), abs(clip.y)) <= clip.w ? lit : 1.0;
#else
  return 1.0;
#endif
}

// The radiance of the light itself along a mirrored ray whose cone has the half angle `spread`. A light smaller than
// the cone is drawn as large as the cone and as much dimmer, so that it does not sparkle.
vec3 light_along(int light, Beam beam, vec3 point, vec3 direction, float spread, out float angle) {
  vec4 centre = light_column(light, 4), across = light_column(light, 5), axis = light_column(light, 2);
  vec3 to = centre.xyz - point * beam.place.w;
  float distance_mm = length(to);
  angle = min(centre.w, across.w) / distance_mm;
  float wide = max(angle, spread), off = distance(direction, to / distance_mm);
  vec3 disc = beam.irradiance * clamp(0.5 + (wide - off) / spread, 0.0, 1.0) / (PI * (wide * wide + spread * spread / 12.0));
#ifdef AREA_LIGHTS
  float facing = dot(direction, axis.xyz), along_mm = dot(to, axis.xyz) / min(facing, -1e-6), blur_mm = spread * distance_mm;
  vec3 on_plane = direction * along_mm - to;
  vec2 at = abs(vec2(dot(on_plane, across.xyz), dot(on_plane, cross(axis.xyz, across.xyz)))), half_mm = vec2(centre.w, across.w);
  vec2 covered = max(min(at + blur_mm, half_mm) - max(at - blur_mm, -half_mm), 0.0) / (2.0 * blur_mm);
  vec3 radiance = light_column(light, 1).rgb / max(4.0 * half_mm.x * half_mm.y, 1e-6);
  if (axis.w > 0.0) return facing < 0.0 && along_mm > 0.0 ? radiance * covered.x * covered.y : vec3(0.0);
#endif
#ifdef ROUGH
  return disc;
#else
  return angle > 0.0 ? disc : vec3(0.0);
#endif
}

// GGX with Smith's masking, times the cosine at the light, before Fresnel.
float ggx(vec3 normal, vec3 to_eye, vec3 to_light, float alpha) {
  vec3 facet = normalize(to_eye + to_light), across = cross(normal, facet);
  float a2 = alpha * alpha, cos_half = dot(normal, facet);
  vec2 c = max(vec2(dot(normal, to_eye), dot(normal, to_light)), 0.0), masks = c.yx * sqrt(a2 + (1.0 - a2) * c * c);
  float d = dot(across, across) + a2 * cos_half * cos_half;
  return a2 * c.y / max(2.0 * PI * d * d * (masks.x + masks.y), 1e-20);
}

// The light's reflection, before Fresnel: its own shape in a surface that is smoother than the light is small, and
// GGX's highlight in a rougher one.
vec3 highlight(int light, Beam beam, vec3 point, vec3 normal, vec3 to_eye, float alpha, float spread) {
  float angle;
  vec3 shape = light_along(light, beam, point, reflect(-to_eye, normal), spread + 2.0 * alpha, angle);
  float rough = smoothstep(0.15, 0.6, alpha / max(angle, 1e-6));
  return mix(shape, beam.irradiance * ggx(normal, to_eye, beam.to_light, max(alpha, 0.4 * spread)), rough);
}

// Adds up the lights at a point of an opaque surface: their irradiance, and their reflections before Fresnel.
void direct_light(vec3 point, vec3 normal, vec3 lift, vec3 to_eye, float alpha, float spread, out vec3 irradiance,
                  out vec3 highlights) {
  irradiance = highlights = vec3(0.0);
#ifdef LIGHTS
  for (int light = 0; light < u_light_count; ++light) {
    Beam beam = beam_at(light, point);
    float lit = dot(lift, beam.to_light) < 0.0 ? 0.0 : unshadowed(light, beam, point, lift);
    irradiance += beam.irradiance * (lit * max(dot(normal, beam.to_light), 0.0));
    highlights += lit * highlight(light, beam, point, normal, to_eye, alpha, spread);
  }
#endif
}
