// Averages one period of the occlusion's sample pattern along u_step, over pixels of the same surface only.
#include "surface_buffer.glsl"

uniform sampler2D u_open;
uniform vec2 u_step;
uniform float u_radius_mm;
out float o_open;

void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy), last = textureSize(u_open, 0) - 1;
  Surface here = surface_at(pixel);
  vec2 sum = vec2(0.0);
  for (int i = -2; i <= 2; ++i) {
    ivec2 at = clamp(pixel + i * ivec2(u_step), ivec2(0), last);
    Surface other = surface_at(at);
    float off_plane = abs(dot(other.position - here.position, here.normal)) / (0.1 * u_radius_mm);
    float alike = max(1.0 - off_plane, 0.0) * smoothstep(0.7, 0.95, dot(other.normal, here.normal));
    sum += vec2(texelFetch(u_open, at, 0).r, 1.0) * alike * (abs(i) == 2 ? 0.5 : 1.0);
  }
  o_open = sum.y > 0.0 ? min(sum.x / sum.y, 1.0) : 1.0;
}
