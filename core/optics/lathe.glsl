// A ray against one span of a surface of revolution. lathe.h fits the spans and describes their numbers.

const float kNoHit = 1e30f;

// The two distances along a ray (with a unit direction) at which it crosses the span's quadric. A crossing is on the
// span where its `inside` and the discriminant are not negative. It has no branches, so a loop over spans becomes
// vector code.
struct SpanRoots {
  float t1, t2, inside1, inside2, discriminant;
};

SHARED SpanRoots span_roots(vec4 quadric, vec4 range, vec3 origin, vec3 direction) {
  float rr0 = origin.x * origin.x + origin.z * origin.z;
  float rr1 = origin.x * direction.x + origin.z * direction.z;
  float rr2 = direction.x * direction.x + direction.z * direction.z;
  float h = origin.y - range.w;
  float slope = quadric.y * h + quadric.z;
  float a = quadric.x * rr2 + quadric.y * (direction.y * direction.y);
  float b = quadric.x * rr1 + slope * direction.y;
  float c = quadric.x * rr0 + (slope + quadric.z) * h + quadric.w;
  SpanRoots roots;
  roots.discriminant = b * b - a * c;
  float root = sqrt(max(roots.discriminant, 0.0f));
  float q = (b < 0.0f ? root : -root) - b;
  roots.t1 = q / a;
  roots.t2 = c / q;
  float w0 = range.x * rr0 + range.y * h + range.z;
  float w1 = range.x * (2.0f * rr1) + range.y * direction.y;
  float w2 = range.x * rr2;
  float along1 = w0 + roots.t1 * (w1 + roots.t1 * w2), along2 = w0 + roots.t2 * (w1 + roots.t2 * w2);
  roots.inside1 = 1.0f - along1 * along1;
  roots.inside2 = 1.0f - along2 * along2;
  return roots;
}

// The distance to the span's first crossing ahead of the ray, or kNoHit.
SHARED float span_distance(vec4 quadric, vec4 range, vec3 origin, vec3 direction) {
  SpanRoots roots = span_roots(quadric, range, origin, direction);
  float t1 = roots.t1 > 0.0f && roots.inside1 >= 0.0f ? roots.t1 : kNoHit;
  float t2 = roots.t2 > 0.0f && roots.inside2 >= 0.0f ? roots.t2 : kNoHit;
  return roots.discriminant >= 0.0f ? min(t1, t2) : kNoHit;
}

// Half the gradient of the span's quadric, which points to the front of the surface.
SHARED vec3 span_gradient(vec4 quadric, vec4 range, vec3 point) {
  return vec3(quadric.x * point.x, quadric.y * (point.y - range.w) + quadric.z, quadric.x * point.z);
}

// The maps' u, from 0 to 1, of a point (r sin 2πu, y, r cos 2πu). The arctangent is formula 4.4.49 of Abramowitz and
// Stegun, which is several times as fast as the library's and as exact as a float.
SHARED float turn_of(vec3 point) {
  float x = abs(point.x), z = abs(point.z);
  float t = min(x, z) / max(max(x, z), 1e-20f), s = t * t, s2 = s * s;
  float low = 1.0f - 0.3333314528f * s + (0.1999355085f - 0.1420889944f * s) * s2;
  float high = 0.1065626393f - 0.0752896400f * s + (0.0429096138f - 0.0161657367f * s + 0.0028662257f * s2) * s2;
  float u = 0.15915494309f * t * (low + high * s2 * s2);
  u = x > z ? 0.25f - u : u;
  u = point.z < 0.0f ? 0.5f - u : u;
  return point.x < 0.0f ? 1.0f - u : u;
}
