// What ambient occlusion works from: the normal in the camera's axes, and the depth in millimetres.
#include "common.glsl"
#include "eye.glsl"

uniform mat3 u_view_from_world;
in vec3 v_position, v_normal;
in vec2 v_uv;
out vec4 o_surface;

void main() {
  vec3 normal = normalize(u_view_from_world * v_normal), position = u_view_from_world * (v_position - u_eye);
#ifdef FLOOR
  // The corners of a floor are too far away for their interpolation to be exact.
  vec3 ray = pixel_ray();
  position = u_view_from_world * ray * (-u_eye.y / ray.y);
#endif
  o_surface = vec4(dot(normal, position) > 0.2 * length(position) ? -normal : normal, -position.z);
}
