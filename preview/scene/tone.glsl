// The tone curve of both renderers, from exposed linear light to linear display values from 0 to 1. Up to the knee it
// changes nothing, so measured colours stay true. Above it the brightest channel rolls off towards 1, the hue stays,
// and very bright light fades to white.
SHARED vec3 tone_curve(vec3 light) {
  const float knee = 0.6f;
  vec3 colour = max(light, vec3(0.0f));
  float peak = max(colour.x, max(colour.y, colour.z));
  if (peak <= knee) return colour;
  float shown = 1.0f - (1.0f - knee) * (1.0f - knee) / (peak + 1.0f - 2.0f * knee);
  float whiteness = 1.0f - 1.0f / (1.0f + 0.12f * (peak - shown));
  return mix(colour * (shown / peak), vec3(shown), whiteness);
}
