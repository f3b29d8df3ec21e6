// The irradiance of the sky and of the floor's glow, before occlusion.
uniform vec3 u_ambient[9];
uniform vec3 u_floor_glow;

vec3 ambient_light(vec3 n) {
  vec3 sky = u_ambient[0] + u_ambient[1] * n.x + u_ambient[2] * n.y + u_ambient[3] * n.z + u_ambient[4] * (n.x * n.y) +
             u_ambient[5] * (n.y * n.z) + u_ambient[6] * (n.z * n.x) + u_ambient[7] * (3.0 * n.y * n.y - 1.0) +
             u_ambient[8] * (n.x * n.x - n.z * n.z);
  return max(sky, 0.0) + u_floor_glow * (0.5 - 0.5 * n.y);
}
