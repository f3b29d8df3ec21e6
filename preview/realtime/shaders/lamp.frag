// A light that the camera sees: a rectangle, or a disc that faces it.
#include "common.glsl"
#include "eye.glsl"

uniform vec3 u_radiance;
uniform int u_round;
in vec3 v_position, v_normal;
in vec2 v_uv;
out vec4 o_colour;

void main() {
  if (u_round != 0 && distance(v_uv, vec2(0.5)) > 0.5) discard;
  o_colour = with_nearness(u_radiance, distance(u_eye, v_position));
}
