const float PI = 3.14159265;
const float FAR_MM = 1e9;

float largest(vec3 v) { return max(v.x, max(v.y, v.z)); }

// Axes whose third is the unit vector n (Duff and others, "Building an Orthonormal Basis, Revisited", 2017).
mat3 axes_about(vec3 n) {
  float s = n.z >= 0.0 ? 1.0 : -1.0, a = -1.0 / (s + n.z), b = n.x * n.y * a;
  return mat3(1.0 + s * n.x * n.x * a, s * b, -s * n.x, b, s + n.y * n.y * a, -n.y, n);
}

// Point i of a sequence that covers the unit cube evenly, however early it is cut off.
vec3 evenly(float i) { return fract(0.5 + i * vec3(0.8191725, 0.6710436, 0.5497005)); }
