// Makes the picture that is shown or saved: radiance through the tone curve, a wipe, or a map laid flat.
#include "tone.glsl"

uniform sampler2D u_picture, u_overlay;
// u_overlay covers the picture to the right of u_wipe, and is seen at 0.5 + (v_uv - 0.5) * u_overlay_scale.
uniform float u_wipe, u_gain, u_overlay_gain;
uniform vec2 u_overlay_scale;
in vec2 v_uv;
out vec4 o_colour;

// A gain of 0 marks values that are shown as they are.
vec3 shown(vec3 value, float gain) { return gain > 0.0 ? tone_curve(gain * value) : value; }

void main() {
  vec4 pixel = texelFetch(u_picture, ivec2(gl_FragCoord.xy), 0);
#ifdef GREY
  pixel = pixel.rrra;
#endif
  vec3 colour = shown(pixel.rgb, u_gain);
#ifdef OVERLAY
  vec2 at = 0.5 + (v_uv - 0.5) * u_overlay_scale;
  vec3 overlay = shown(texture(u_overlay, at).rgb, u_overlay_gain);  // in every pixel, for the derivatives' sake
  overlay = at == clamp(at, 0.0, 1.0) ? overlay : vec3(0.02);
  colour = v_uv.x >= u_wipe ? overlay : colour;
#endif
#ifdef SRGB
  colour = clamp(colour, 0.0, 1.0);
  colour = mix(12.92 * colour, 1.055 * pow(colour, vec3(1.0 / 2.4)) - 0.055, greaterThan(colour, vec3(0.0031308)));
#endif
  o_colour = vec4(colour, 1.0);
}
