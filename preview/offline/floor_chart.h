#pragma once

#include "core/optics/glsl.h"

namespace milkink {

#include "preview/offline/floor_chart.glsl"

/// The numbers of floor_chart.glsl.
struct FloorChart {
  vec4 chart{0, 0, 1, 1}, ends{-1, -1, 1, 1};

  vec2 uv(vec3 point) const { return floor_uv({point.x, point.z}, chart, ends); }
  vec2 xz_mm(dvec2 uv) const {
    const dvec2 warped = glm::mix(dvec2(ends.x, ends.y), dvec2(ends.z, ends.w), uv);
    return vec2(chart) + vec2(chart.z, chart.w) * vec2(warped / glm::sqrt(glm::max(1.0 - warped * warped, 1e-9)));
  }
};

}  // namespace milkink
