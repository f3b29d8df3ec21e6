// Finds a ray's nearest span of a lathe through a tree of rings, as passes/gpu_vessel.cpp lays it out.
#include "lathe.glsl"

// Rows: the tree's rings, then each span's quadric, range, and place along its profile; then each part's normals.
uniform sampler2D u_lathe;
uniform int u_first_leaf;

struct Hit {
  vec3 point, normal, span_normal;
  float v;
  int part;
};

// Node i has the children 2i and 2i + 1, so the walk needs no stack. It ends at the root.
int node_after(int node) { return (node + 1) >> findLSB(node + 1); }

// The distance to the nearest span, or kNoHit.
float nearest_span(vec3 origin, vec3 direction, out int span) {
  float rr0 = dot(origin.xz, origin.xz), rr1 = dot(origin.xz, direction.xz), rr2 = dot(direction.xz, direction.xz);
  float per_y = 1.0 / (abs(direction.y) < 1e-9 ? 1e-9 : direction.y), closest = -rr1 / max(rr2, 1e-12);
  float best = kNoHit;
  int node = 2;
  span = 0;
  while (node > 1) {
    // Neighbouring pixels run in step, so all find their next leaf before any tests it.
    int leaf = -1;
    while (node > 1 && leaf < 0) {
      vec4 ring = texelFetch(u_lathe, ivec2(node, 0), 0);  // least r² and y, then greatest
      vec2 ends = (ring.yw - origin.y) * per_y;
      float enter = max(min(ends.x, ends.y), 0.0), leave = min(max(ends.x, ends.y), min(best, 1e6));
      vec3 t = vec3(enter, leave, min(max(closest, enter), leave)), rr = rr0 + t * (2.0 * rr1 + t * rr2);
      bool met = enter <= leave && rr.z <= ring.z && max(rr.x, rr.y) >= ring.x;
      leaf = met ? node - u_first_leaf : -1;
      node = met && leaf < 0 ? 2 * node : node_after(node);
    }
    ivec2 at = ivec2(max(leaf, 0), 1);
    float t = span_distance(texelFetch(u_lathe, at, 0), texelFetch(u_lathe, at + ivec2(0, 1), 0), origin, direction);
    span = t < best ? at.x : span;
    best = min(t, best);
  }
  return best;
}

Hit hit_on(int span, vec3 point) {
  vec4 quadric = texelFetch(u_lathe, ivec2(span, 1), 0), range = texelFetch(u_lathe, ivec2(span, 2), 0);
  vec4 place = texelFetch(u_lathe, ivec2(span, 3), 0);
  vec3 gradient = span_gradient(quadric, range, point);
  float rr = dot(point.xz, point.xz), per_r = inversesqrt(max(rr, 1e-12)), per_gradient = inversesqrt(dot(gradient, gradient));
  float value = quadric.x * rr + (gradient.y + quadric.z) * (point.y - range.w) + quadric.w;
  float along = clamp(dot(place.xyz, vec3(rr * per_r, point.y, 1.0)), 0.0, 1.0);
  float step = along * float(textureSize(u_lathe, 0).x - 1);
  vec4 normals = texelFetch(u_lathe, ivec2(step, 4.0 + place.w), 0);
  vec2 normal = mix(normals.xy, normals.zw, fract(step));
  vec3 span_normal = gradient * per_gradient;
  // The first term takes out the root's rounding.
  return Hit(point - span_normal * (0.5 * value * per_gradient), vec3(point.x * per_r, 1.0, point.z * per_r) * normal.xyx,
             span_normal, 1.0 - along, int(place.w));
}
