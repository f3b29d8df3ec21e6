// How the thin coloured layer shares out the light that meets it. Needs fresnel.glsl.
//
// The shares are the same for light and for a camera's path, provided that the path carries radiance over n², and
// that irradiance is kept over n² too. The glow that leaves one side is then
//   (diffuse * irradiance on that side + backlight * irradiance on the other) / π.

// Shares of the arriving light. They sum to at most 1, and the rest is absorbed.
struct LayerLobes {
  vec3 diffuse;    // scattered back, as a Lambertian
  vec3 backlight;  // scattered through, as a Lambertian
  vec3 mirror;     // reflected
  vec3 clear;      // refracted through
};

// From the three maps at a point. `eta` is the index beyond the layer over the index before it: 1 for a free sheet.
// `backlight` is the material's setting: what is scattered through, as a share of what is scattered back. That light
// is taken from the clear transmission first, so the layer looks from the front as it was measured.
SHARED LayerLobes layer_lobes(vec3 diffuse, vec3 transmission, vec3 reflection, float backlight, float cos_in,
                              float eta) {
  vec3 back = clamp(diffuse, vec3(0.0f), vec3(1.0f));
  vec3 through = min(backlight * back, vec3(1.0f) - back);
  vec3 left = vec3(1.0f) - back - through;
  float reflected = eta == 1.0f ? 0.0f : fresnel(cos_in, eta);
  // Of light scattered towards a lower index, only this much gets out. Reciprocity demands it.
  float escapes = min(eta * eta, 1.0f);
  LayerLobes lobes;
  lobes.diffuse = back + (1.0f - escapes) * through;
  lobes.backlight = escapes * through;
  lobes.mirror = reflected * clamp(reflection, vec3(0.0f), left);
  lobes.clear = (1.0f - reflected) * clamp(transmission - through, vec3(0.0f), left);
  return lobes;
}

// The diffuse reflectance of the layer with an opaque liquid behind it: light crosses the layer twice, and goes to and
// fro between the two.
SHARED vec3 layer_over_liquid(vec3 diffuse, vec3 transmission, float liquid_reflectance) {
  vec3 back = clamp(diffuse, vec3(0.0f), vec3(1.0f));
  vec3 through = clamp(transmission, vec3(0.0f), vec3(1.0f) - back);
  return back + through * through * liquid_reflectance / (vec3(1.0f) - liquid_reflectance * back);
}
