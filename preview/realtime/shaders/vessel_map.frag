// One of the maps, unlit, on the vessel.
#include "common.glsl"
#include "vessel.glsl"

uniform sampler2D u_shown;
in vec3 v_position, v_normal;
in vec2 v_uv;
out vec4 o_colour;

void main() { o_colour = vec4(map_at(u_shown, v_uv), 1.0); }
