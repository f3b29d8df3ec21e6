#pragma once

#include "core/base/random.h"
#include "core/image/image.h"
#include "core/optics/camera.h"

namespace milkink {

/// A flat picture in the world. The columns of `axes` are its right, its down and its back.
struct Sheet {
  Image print;
  double pixels_per_mm = 1;
  dvec3 centre{0};
  dmat3 axes{1, 0, 0, 0, -1, 0, 0, 0, -1};
};

/// The sheet before a grey wall, with a little noise. Its back is blank.
inline Image photograph_sheet(const Sheet& sheet, const Camera& camera, ivec2 size, uint64_t seed = 1) {
  // Where each pixel's corner falls on the print, since undoing the distortion is the slow part.
  Grid<vec2> on_print(size.x + 1, size.y + 1);
  const dvec3 eye = (camera.eye - sheet.centre) * sheet.axes;
  for (int y = 0; y <= size.y; ++y) {
    for (int x = 0; x <= size.x; ++x) {
      const dvec3 ray = ray_through(camera, {x, y}) * sheet.axes;
      const dvec2 hit = dvec2(eye - ray * eye.z / ray.z) * sheet.pixels_per_mm + dvec2(sheet.print.size()) / 2.0;
      on_print(x, y) = eye.z < 0 && ray.z > 0 ? hit : dvec2(-1e6);
    }
  }
  Image image(size.x, size.y);
  Random random(seed);
  for (int y = 0; y < size.y; ++y) {
    for (int x = 0; x < size.x; ++x) {
      vec3 sum(0);
      for (int i = 0; i < 8; ++i) {
        const vec2 within = (vec2(i, i * 3 % 8) + 0.5F) / 8.0F;
        const vec2 at = sample(on_print, vec2(x, y) + 0.5F + within);
        const bool inside = glm::clamp(at, vec2(0), vec2(sheet.print.size())) == at;
        sum += inside ? sample(sheet.print, at) : vec3(0.3F);
      }
      image(x, y) = sum / 8.0F * (0.8F + 0.008F * random.normal());
    }
  }
  return image;
}

}  // namespace milkink
