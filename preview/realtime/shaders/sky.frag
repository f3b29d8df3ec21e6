#include "common.glsl"
#include "eye.glsl"
#include "surroundings.glsl"

out vec4 o_colour;

void main() { o_colour = with_nearness(sky_along(pixel_ray(), 0.5 * u_pixel_angle), FAR_MM); }
