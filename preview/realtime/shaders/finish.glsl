// A matte, glossy, metal or glass surface: an object's, or the floor's. FINISH is the scene's `Finish`.
#include "anisotropic.glsl"
#include "fresnel.glsl"

#define MATTE 0
#define GLOSSY 1
#define METAL 2
#define GLASS 3

uniform vec3 u_colour;
uniform vec2 u_tiles;
uniform float u_alpha, u_ior, u_reflectance;
uniform sampler2D u_texture, u_specular_map, u_normal_map;

struct Finish {
  vec3 colour;
  float specular;
};

Finish finish_at(vec2 uv, vec2 dx, vec2 dy) {
  Finish finish = Finish(u_colour, 1.0);
#ifdef TEXTURE
  finish.colour *= filtered(u_texture, uv * u_tiles, dx * u_tiles, dy * u_tiles);
#endif
#ifdef SPECULAR_MAP
  finish.specular = filtered(u_specular_map, uv * u_tiles, dx * u_tiles, dy * u_tiles).r;
#endif
  return finish;
}

vec3 mirrored_share(Finish finish, float cos_in) {
  float c = clamp(cos_in, 1e-4, 1.0), grazing = pow(1.0 - c, 5.0);
#if FINISH == MATTE
  return vec3(0.0);
#elif FINISH == METAL
  return finish.specular * mix(finish.colour, vec3(1.0), grazing);
#else
  return vec3(finish.specular * (u_reflectance > 0.0 ? mix(u_reflectance, 1.0, grazing) : fresnel(c, u_ior)));
#endif
}

// The albedo under the coat, as seen at that angle.
vec3 diffuse_share(Finish finish, float cos_in) {
  return FINISH == MATTE || FINISH == GLOSSY ? finish.colour * (1.0 - mirrored_share(finish, cos_in)) : vec3(0.0);
}

// The normal after the normal map. The tangents come from how the position and uv change from pixel to pixel.
vec3 mapped_normal(vec3 normal, vec3 point, vec2 uv) {
#ifdef NORMAL_MAP
  vec3 px = dFdx(point), py = dFdy(point), local = 2.0 * texture(u_normal_map, uv * u_tiles).xyz - 1.0;
  vec2 dx = dFdx(uv), dy = dFdy(uv);
  float handed = dx.x * dy.y - dx.y * dy.x < 0.0 ? -1.0 : 1.0;
  vec3 along_u = px * dy.y - py * dx.y, along_v = py * dx.x - px * dy.x;
  along_u -= normal * dot(normal, along_u);
  along_v -= normal * dot(normal, along_v);
  return normalize(handed * (local.x * along_u / max(length(along_u), 1e-18) - local.y * along_v / max(length(along_v), 1e-18)) +
                   max(local.z, 0.01) * normal);
#else
  return normal;
#endif
}
