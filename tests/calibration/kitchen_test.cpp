// An opaque pot as a phone sees it: close, from above, on a table of its own colour, before a tiled wall. The pictures
// come from a ray tracer of this file's own, which shares nothing with the product.

#include <gmock/gmock.h>

#include "calibration/fit_rig.h"
#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/image/write.h"
#include "tests/support/harness.h"

namespace milkink {
namespace {

constexpr double kHeightMm = 100, kBaseMm = 34, kLipMm = 46, kTableMm = 85, kSeatMm = 2.5, kFocalPx = 430;

float mottle(dvec3 p) {
  const auto wave = [&](dvec3 along, dvec3 bend) {
    return std::sin(glm::dot(p, along) + 3 * std::sin(glm::dot(p, bend)));
  };
  return static_cast<float>(1 + 0.12 * wave({0.31, 0.22, 0.05}, {0.02, 0.13, 0.17}) +
                            0.12 * wave({0.03, -0.27, 0.36}, {0.19, 0.07, -0.03}));
}

/// The pot is an open cone with a dark band near its base.
vec3 look(dvec3 eye, dvec3 ray, double angle) {
  const auto turned = [&](dvec3 v) {
    return dvec3(v.x * std::cos(angle) - v.z * std::sin(angle), v.y, v.x * std::sin(angle) + v.z * std::cos(angle));
  };
  const vec3 clay(0.45, 0.33, 0.2);
  const dvec3 from = turned(eye) - dvec3(kSeatMm, 0, 0), along = turned(ray);
  const double slope = (kLipMm - kBaseMm) / kHeightMm, radius = kBaseMm + slope * from.y;
  const double a = square(along.x) + square(along.z) - square(slope * along.y);
  const double b = from.x * along.x + from.z * along.z - radius * slope * along.y;
  const double root = b * b - a * (square(from.x) + square(from.z) - square(radius));
  for (const double sign : {-1, 1}) {
    const dvec3 point = from + along * (-b + sign * std::sqrt(std::max(root, 0.0))) / a;
    if (root > 0 && point.y > 0 && point.y < kHeightMm)
      return clay * mottle(point) * (std::abs(point.y - 14) < 2 ? 0.1F : sign > 0 ? 0.7F : 1);
  }
  const dvec3 level = eye - ray * (eye.y / ray.y);
  if (ray.y < 0 && std::hypot(level.x, level.z) < kTableMm) return 0.95F * clay * mottle(turned(level));
  const dvec3 wall = eye - ray * ((eye.z + 150) / ray.z);
  const bool joint = glm::fract(wall.x / 53 + 0.2) < 0.08 || glm::fract(wall.y / 41) < 0.1;
  return joint ? vec3(0.1F) : wall.x < -75 ? vec3(0.1, 0.2, 0.5) : vec3(0.6F);
}

void photograph(const fs::path& folder, double pitch, const std::vector<double>& angles) {
  const dvec3 forward(0, -std::sin(pitch), -std::cos(pitch)), level_down = glm::cross(forward, dvec3(1, 0, 0));
  const dvec3 right = glm::normalize(dvec3(1, 0, 0) + 0.04 * level_down), down = glm::cross(forward, right);
  const dvec3 eye = dvec3(7, 45, 0) - 260.0 * forward;
  parallel_for(static_cast<int>(angles.size()), [&](int i) {
    Image frame(300, 400);
    for (int k = 0; k < 4 * frame.width * frame.height; ++k) {
      const ivec2 pixel(k / 4 % frame.width, k / 4 / frame.width), quarter(k % 2, k / 2 % 2);
      const dvec2 at = dvec2(pixel - frame.size() / 2) + dvec2(quarter) / 2.0 + 0.25;
      frame(pixel.x, pixel.y) += look(eye, kFocalPx * forward + at.x * right + at.y * down, angles[i]) *
                                 (0.25F + 0.005F * static_cast<float>(i * 7 % 5));
    }
    write_image(folder / fmt::format("IMG_{}.jpg", 100 + i), frame);
  });
}

TEST(FitRig, FindsAPotInAKitchen) {
  Random random(3);
  for (const auto& [pitch_deg, step_deg] : {std::pair{24.0, 12.0}, std::pair{12.0, -10.0}}) {
    std::vector<double> angles = {0};
    while (std::abs(angles.back()) < 0.98 * kTurn)
      angles.push_back(angles.back() + radians(step_deg) * random.uniform(0.75, 1.25));
    const Scratch shoot;
    photograph(shoot.path(), radians(pitch_deg), angles);
    const Rig rig = fit_rig(open_shoot(shoot.path())).rig;
    const RadiusCurve& outer = rig.wall.outer;
    for (const double share : {0.1, 0.5, 0.9}) {
      EXPECT_NEAR(outer.at(share * outer.height_mm).radius_mm * kHeightMm / outer.height_mm,
                  glm::mix(kBaseMm, kLipMm, share), 1.5)
          << pitch_deg << "° at " << share;
    }
    EXPECT_NEAR(degrees(rig.viewpoint.pitch), pitch_deg, 1);
    EXPECT_NEAR(rig.viewpoint.focal_px(), kFocalPx, 0.05 * kFocalPx);
    EXPECT_NEAR(rig.passes[0].poses.back().angle, angles.back(), radians(0.5));
  }
}

}  // namespace
}  // namespace milkink
