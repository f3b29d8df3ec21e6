// Reads what surfaces.frag drew. Positions and normals are in the camera's axes, where it looks along -z.
uniform sampler2D u_surfaces;
// A pixel's direction is (xy * position + zw, -1), with the position from 0 to 1 across the picture.
uniform vec4 u_lens;

struct Surface {
  vec3 position, normal;
  bool there;
};

Surface surface_at(ivec2 pixel) {
  ivec2 size = textureSize(u_surfaces, 0), inside = clamp(pixel, ivec2(0), size - 1);
  vec4 stored = texelFetch(u_surfaces, inside, 0);
  vec3 direction = vec3(u_lens.xy * (vec2(inside) + 0.5) / vec2(size) + u_lens.zw, -1.0);
  return Surface(direction * stored.w, stored.xyz, stored.w > 0.0);
}

// What the picture shows where the point `at` falls.
Surface surface_behind(vec3 at) {
  vec2 position = (at.xy / max(-at.z, 1e-3) - u_lens.zw) / u_lens.xy;
  return surface_at(ivec2(clamp(position, 0.0, 1.0) * vec2(textureSize(u_surfaces, 0))));
}
