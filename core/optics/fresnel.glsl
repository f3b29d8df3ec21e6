// The share of unpolarised light that a smooth boundary reflects. `cos_in` is positive, and `eta` is the index on
// the far side over the index on the near side. Past the critical angle it is 1.
SHARED float fresnel(float cos_in, float eta) {
  float g2 = eta * eta - 1.0f + cos_in * cos_in;
  if (g2 <= 0.0f) return 1.0f;
  float g = sqrt(g2);
  float across = (cos_in - g) / (cos_in + g);
  float along = (eta * eta * cos_in - g) / (eta * eta * cos_in + g);
  return 0.5f * (across * across + along * along);
}
