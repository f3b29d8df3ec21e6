// Where the picture is seen from: the camera, its image in the floor, or a cube map's centre.
uniform vec3 u_eye;
uniform mat4 u_clip_from_world;
uniform mat3 u_ray_from_pixel;
uniform float u_pixel_angle;
// Counts the passes of one settling picture. The first takes no chances, so that a moving picture has no noise.
uniform int u_pass;

vec3 pixel_ray() { return normalize(u_ray_from_pixel * vec3(gl_FragCoord.xy, 1.0)); }

// Every picture holds radiance, and in alpha its nearness: 1 over the distance in metres, so 0 for the sky.
// What is no number becomes black, or mipmaps and the mean of the passes would spread it. `clamp` promises nothing there.
vec4 with_nearness(vec3 radiance, float distance_mm) {
  return vec4(mix(vec3(0.0), min(radiance, 6e4), greaterThan(radiance, vec3(0.0))), 1e3 / max(distance_mm, 0.1));
}

// Three numbers from 0 to 1 that differ from pixel to pixel, and cover their cube evenly as the passes go by.
vec3 pixel_random() {
  uvec3 h = uvec3(uint(gl_FragCoord.x) * 0x9e3779b1u + uint(gl_FragCoord.y) * 0x85ebca77u) + uvec3(0u, 0x632be5abu, 0xc657cb56u);
  h = (h ^ (h >> 16u)) * 0x7feb352du;
  h = (h ^ (h >> 15u)) * 0x846ca68bu;
  return fract(vec3(ivec3(h >> 8u)) / 16777216.0 + evenly(float(u_pass)));
}

// The normal of one facet of a rough surface, drawn from GGX less its far tail. The first pass takes the surface's own.
vec3 facet_normal(vec3 normal, float alpha, vec2 random) {
  float slope = u_pass == 0 ? 0.0 : alpha * sqrt(random.x / (1.1 - random.x)), angle = 2.0 * PI * random.y;
  return normalize(axes_about(normal) * vec3(slope * cos(angle), slope * sin(angle), 1.0));
}

// The ambient occlusion at this pixel. The texture may be a single texel.
uniform sampler2D u_open;
float open_share() { return texelFetch(u_open, min(ivec2(gl_FragCoord.xy), textureSize(u_open, 0) - 1), 0).r; }
