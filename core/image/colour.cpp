#include "core/image/colour.h"

#include <lcms2.h>

namespace milkink {
namespace {

cmsCIELab lab_from_linear(vec3 colour) {
  const dmat3 xyz_from_rgb(0.4124564, 0.2126729, 0.0193339, 0.3575761, 0.7151522, 0.1191920, 0.1804375, 0.0721750,
                           0.9503041);
  const dvec3 value = xyz_from_rgb * dvec3(colour), white = xyz_from_rgb * dvec3(1);
  const cmsCIEXYZ xyz = {value.x, value.y, value.z}, d65 = {white.x, white.y, white.z};
  cmsCIELab lab;
  cmsXYZ2Lab(&d65, &lab, &xyz);
  return lab;
}

}  // namespace

double delta_e_2000(vec3 a, vec3 b) {
  const cmsCIELab first = lab_from_linear(a), second = lab_from_linear(b);
  return cmsCIE2000DeltaE(&first, &second, 1, 1, 1);
}

}  // namespace milkink
