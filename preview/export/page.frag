// The web page's picture: one path a pixel through both shells, in a room with soft lamps. The room turns with the
// camera, so it is the vessel that seems to turn. page.cpp puts the shared optics before this text.

layout(std140) uniform Spans { vec4 spans[2 * kSpans]; };  // each span's quadric and range
uniform float span_count;  // kSpans again: with a constant, Direct3D's compiler may unroll the loop over them
// Row 0: for each span, the share of the way along its part as a plane over (r, y, 1), and the part.
// Row 1: at even steps along each part, the (r, y) normals of the glass and of the layer.
uniform sampler2D lookup;
uniform sampler2D diffuse_map, transmission_map, reflection_map;
uniform vec2 bounds;  // radius and height
uniform vec2 map_v, picture_size;
uniform vec4 view;  // turn, tilt, zoom, and lift as a share of the height
uniform float clearance, ior, layer_eta, backlight, opaque, dark;
uniform float liquid;  // the filling's reflectance, or negative for none
out vec4 pixel;

const int kBounces = 9;
const vec3 kLamp = vec3(-0.62, 0.42, 0.66);

// From the vessel's frame to the room's.
vec3 in_room(vec3 v) {
  float c = cos(view.x), s = sin(view.x);
  return vec3(c * v.x + s * v.z, v.y, c * v.z - s * v.x);
}

float softbox(vec3 direction, vec3 centre, vec2 half_size) {
  vec3 right = normalize(vec3(centre.z, 0, -centre.x));
  vec2 at = abs(vec2(dot(direction, right), dot(direction, cross(centre, right)))) / max(dot(direction, centre), 1e-3);
  vec2 inside = 1.0 - smoothstep(0.85 * half_size, half_size, at);
  return inside.x * inside.y;
}

vec3 room(vec3 origin, vec3 direction) {
  vec3 d = in_room(direction);
  float behind = smoothstep(-0.4, 0.9, -d.z);
  float light = mix(mix(0.3, 0.8, behind) + 0.1 * d.y, 0.008 + 0.02 * behind, dark);
  if (d.y < 0.0 && origin.y > 0.0) {
    vec2 on_floor = (in_room(origin) - d * origin.y / d.y).xz / bounds.x;
    vec2 cast_away = on_floor + 0.5 * kLamp.xz;
    light *= 1.0 - 0.4 * exp(-1.6 * dot(on_floor, on_floor)) - 0.2 * exp(-0.8 * dot(cast_away, cast_away));
  }
  return vec3(light + 14.0 * softbox(d, kLamp, vec2(0.16, 0.4)) + 6.0 * softbox(d, vec3(0.94, 0.28, 0.2), vec2(0.07, 0.5)));
}

// Over π, so that it is what a white surface shows.
float irradiance(vec3 normal) {
  vec3 n = in_room(normal);
  return mix(0.62, 0.35, dark) + 0.12 * n.y + 0.6 * max(0.8 * dot(n, kLamp) + 0.2, 0.0);
}

// Much of the layer's glow is turned back by the wall's outer face and meets the layer again (Saunderson, 1942).
vec3 through_wall(vec3 reflectance) {
  float returned = layer_eta > 1.0 ? 1.0 - 0.91 / (ior * ior) : 0.0;
  return reflectance * (1.0 - returned) / (1.0 - returned * reflectance);
}

bool near_vessel(vec3 origin, vec3 direction) {
  float nearest = -dot(origin.xz, direction.xz) / max(dot(direction.xz, direction.xz), 1e-12);
  vec2 ends = (vec2(0, bounds.y) - origin.y) / (abs(direction.y) < 1e-6 ? 1e-6 : direction.y);
  return length(origin.xz + direction.xz * clamp(nearest, min(ends.x, ends.y), max(ends.x, ends.y))) <= bounds.x;
}

vec3 trace(vec3 origin, vec3 direction, float pixel_mm) {
  vec3 light = vec3(0), carried = vec3(1);
  for (int bounce = 0; bounce < kBounces && near_vessel(origin, direction); ++bounce) {
    float nearest = kNoHit;
    int span = 0;
    for (int i = 0; i < int(span_count); ++i) {
      float t = span_distance(spans[2 * i], spans[2 * i + 1], origin, direction);
      span = t < nearest ? i : span;
      nearest = min(t, nearest);
    }
    if (nearest >= kNoHit) break;

    vec3 point = origin + nearest * direction;
    float radius = max(length(point.xz), 1e-6);
    vec4 arc = texelFetch(lookup, ivec2(span, 0), 0);
    bool on_layer = arc.w > 0.5;
    float along = clamp(dot(arc.xyz, vec3(radius, point.y, 1)), 0.0, 1.0);
    float place = along * (float(textureSize(lookup, 0).x) - 1.001);
    vec4 normals = mix(texelFetch(lookup, ivec2(place, 1), 0), texelFetch(lookup, ivec2(place + 1.0, 1), 0), fract(place));
    vec2 slope = on_layer ? normals.zw : normals.xy;
    vec3 facet = normalize(span_gradient(spans[2 * span], spans[2 * span + 1], point));
    float side = dot(facet, direction) < 0.0 ? 1.0 : -1.0;
    vec3 normal = side * normalize(vec3(slope.x * point.x / radius, slope.y, slope.x * point.z / radius));
    float cos_in = max(-dot(normal, direction), 0.02);
    float eta = on_layer ? pow(layer_eta, -side) : pow(ior, side);
    vec3 mirror = vec3(fresnel(cos_in, eta)), clear = 1.0 - mirror;

    if (on_layer) {
      vec2 uv = vec2(turn_of(point), map_v.x + map_v.y * (1.0 - along));
      float level = log2(pixel_mm * float(textureSize(diffuse_map, 0).x) / (6.283 * radius * sqrt(cos_in)));
      vec3 diffuse = textureLod(diffuse_map, uv, level).rgb, transmission = textureLod(transmission_map, uv, level).rgb;
      float shade = side > 0.0 ? 1.0 : 0.7;
      if (opaque > 0.0) return diffuse * irradiance(normal) * shade * shade;
      if (liquid >= 0.0) {
        vec3 filled = side > 0.0 ? through_wall(layer_over_liquid(diffuse, transmission, liquid)) : vec3(liquid);
        return light + carried * filled * irradiance(side > 0.0 ? normal : vec3(0, 1, 0));
      }
      LayerLobes lobes = layer_lobes(diffuse, transmission, textureLod(reflection_map, uv, level).rgb, backlight, cos_in, eta);
      light += carried * shade * (through_wall(lobes.diffuse) * irradiance(normal) + 0.5 * lobes.backlight * irradiance(-normal));
      mirror = lobes.mirror;
      clear = lobes.clear;
    }

    // The path goes through where it can, and the reflection that it leaves sees only the room.
    vec3 reflected = reflect(direction, normal), refracted = refract(direction, normal, 1.0 / eta);
    bool through = dot(refracted, refracted) > 0.0;
    if (through) light += carried * mirror * min(room(point, reflected), bounce == 0 ? 100.0 : 2.0);
    carried *= through ? clear : mirror;
    direction = normalize(through ? refracted : reflected);
    origin = point + facet * side * (through ? -clearance : clearance);
    if (max(carried.r, max(carried.g, carried.b)) < 0.01) break;
  }
  return light + carried * room(origin, direction);
}

void main() {
  float reach = length(vec2(bounds.x, bounds.y / 2.0)), away = 5.0 * reach;
  vec3 back = vec3(-sin(view.x) * cos(view.y), sin(view.y), cos(view.x) * cos(view.y));
  vec3 right = vec3(cos(view.x), 0, sin(view.x));
  float pixel_mm = max(2.45 * reach / picture_size.y, 2.4 * bounds.x / picture_size.x) / view.z;
  vec2 at = (gl_FragCoord.xy - picture_size / 2.0) * pixel_mm;
  vec3 direction = normalize(at.x * right + at.y * cross(back, right) - away * back);
  // Starting close to the vessel keeps the precision that a thin wall needs.
  vec3 origin = vec3(0, bounds.y * (0.5 + view.w), 0) + away * back + direction * (away - 2.1 * reach);
  vec3 shown = tone_curve(trace(origin, direction, pixel_mm));
  vec3 coded = mix(12.92 * shown, 1.055 * pow(shown, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, shown));
  float dither = fract(dot(gl_FragCoord.xy, vec2(0.75487767, 0.56984029))) - 0.5;
  pixel = vec4(coded + dither / 255.0, 1);
}
