layout(location = 0) in vec3 a_position;
layout(location = 1) in vec3 a_normal;
layout(location = 2) in vec2 a_uv;

uniform mat4 u_world_from_local, u_clip_from_world;
uniform int u_mirrored;

#ifndef BARE
out vec3 v_position, v_normal;
out vec2 v_uv;
#endif

void main() {
  vec4 position = u_world_from_local * vec4(a_position, 1.0);
  gl_Position = u_clip_from_world * position;
#ifndef BARE
  v_position = position.xyz;
  v_normal = mat3(u_world_from_local) * a_normal;
  v_uv = a_uv;
  // The picture in the floor must not show what is sunk below it.
  gl_ClipDistance[0] = u_mirrored != 0 ? position.y : 1.0;
#endif
}
