// The floor's light is kept in one picture that covers all of it, finely near `chart.xy` (in x and z) and ever more
// coarsely beyond about `chart.zw` from there. `ends` holds floor_warp() of the floor's low corner and its high one.

SHARED vec2 floor_warp(vec2 xz_mm, vec4 chart) {
  vec2 s = (xz_mm - vec2(chart.x, chart.y)) / vec2(chart.z, chart.w);
  return s / sqrt(vec2(1.0f) + s * s);
}

// Where a point of the floor is in the picture, from 0 to 1, with row 0 at v = 0.
SHARED vec2 floor_uv(vec2 xz_mm, vec4 chart, vec4 ends) {
  return (floor_warp(xz_mm, chart) - vec2(ends.x, ends.y)) / vec2(ends.z - ends.x, ends.w - ends.y);
}
