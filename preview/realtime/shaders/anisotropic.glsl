// Anisotropic filtering as a row of taps along the longer side of a pixel's footprint. The driver's own is not used:
// Mesa's software renderer takes a hundred times as long over it, and gets cube maps wrong.

const int TAPS = 3;

struct Footprint {
  vec3 step;
  float width;
};

// `dx` and `dy` are how the coordinates change from pixel to pixel. Settling passes average over the pixel
// themselves, so they filter less.
Footprint footprint_of(vec3 dx, vec3 dy) {
  vec2 lengths = vec2(length(dx), length(dy));
  float share = u_pass == 0 ? 1.0 : 0.5;
  return Footprint((lengths.x > lengths.y ? dx : dy) * (share / float(TAPS)),
                   share * max(min(lengths.x, lengths.y), max(lengths.x, lengths.y) / float(TAPS)));
}

float tap_offset(int tap) { return float(tap) - 0.5 * float(TAPS - 1); }

vec3 filtered(sampler2D picture, vec2 uv, vec2 dx, vec2 dy) {
  vec2 size = vec2(textureSize(picture, 0));
  Footprint footprint = footprint_of(vec3(dx * size, 0.0), vec3(dy * size, 0.0));
  float level = log2(max(footprint.width, 1.0));
  vec3 sum = vec3(0.0);
  for (int tap = 0; tap < TAPS; ++tap) sum += textureLod(picture, uv + tap_offset(tap) * footprint.step.xy / size, level).rgb;
  return sum / float(TAPS);
}
