#include "preview/scene/shells.h"

#include <gtest/gtest.h>

#include "core/base/random.h"
#include "core/optics/lathe.h"

namespace milkink {
namespace {

vec3 any_direction(Random& random) { return glm::normalize(vec3{random.normal(), random.normal(), random.normal()}); }

/// A wavy wall with a measurement's noise. Some are bowls, and some are bottles.
Vessel random_vessel(int seed) {
  Random random(seed);
  const double height = random.uniform(40, 400), base = height * random.uniform(0.2, 0.6);
  const double flare = random.uniform(-0.4, 1.2), wave = random.uniform(0, 0.25), cycles = random.uniform(2, 8);
  std::vector<dvec2> points;
  for (int i = 0; i <= 150; ++i) {
    const double t = i / 150.0;
    points.emplace_back(base * (1 + flare * t + wave * std::sin(cycles * t)) + 1e-4 * height * random.normal(),
                        height * t);
  }
  Material material{.outer = Profile(points), .wall_mm = height * random.uniform(0.008, 0.04)};
  material.layer = inset(material.outer, material.wall_mm);
  return vessel_of(material);
}

TEST(Lathe, MeetsASphereWhereAlgebraDoes) {
  std::vector<dvec2> points;
  for (int i = 0; i <= 400; ++i) points.emplace_back(50 * std::sin(kPi * i / 400), -50 * std::cos(kPi * i / 400));
  const Lathe lathe((Profile(points)));
  Random random(1);
  for (int i = 0; i < 20000; ++i) {
    const vec3 point = 50.0F * any_direction(random), direction = any_direction(random);
    const float cosine = glm::dot(direction, point) / 50;
    if (std::abs(cosine) < 0.2F) continue;
    const float back_mm = cosine < 0 ? 900 : 5;
    const auto hit = lathe.intersect(point - back_mm * direction, direction);
    ASSERT_TRUE(hit);
    ASSERT_NEAR(hit->distance_mm, back_mm, 0.03);
    ASSERT_EQ(hit->from_front, cosine < 0);
    ASSERT_LT(glm::distance(hit->normal, point / 50.0F), 0.01);
    ASSERT_NEAR(hit->v, std::acos(hit->point.y / glm::length(hit->point)) / kPi, 1e-3);
    ASSERT_NEAR(wrap_angle(kTurn * hit->uv().x - std::atan2(hit->point.x, hit->point.z)), 0, 1e-5);
  }
  EXPECT_FALSE(lathe.intersect({50.1F, 0, 500}, {0, 0, -1}));
  EXPECT_FALSE(lathe.blocks({0, 0, 500}, {0, 0, -1}, 449));
  EXPECT_TRUE(lathe.blocks({0, 500, 0}, {0, -1, 0}, 451));
}

TEST(Shells, AreClosedWhateverTheShape) {
  for (int seed = 0; seed < 24; ++seed) {
    Vessel vessel = random_vessel(seed);
    vessel.fused = seed % 3 != 0;
    const Shells shells = shells_of(vessel);
    const Lathe lathe(shells.parts());
    const Bounds bounds = bounds_of(vessel);
    const double top_mm = std::max<double>(bounds.high.y, vessel.material->layer.points().back().y);
    EXPECT_NEAR(lathe.top_mm(), top_mm, 0.6 * vessel.material->wall_mm) << seed;
    EXPECT_GT(shells.glass.points().front().y, 0);
    Random random(seed);
    int leaks = 0;
    for (int i = 0; i < 10000; ++i) {
      const vec3 direction = any_direction(random);
      vec3 origin = bounds.centre() + bounds.radius() * (0.6F * any_direction(random) - 3.0F * direction);
      bool in_glass = false, leaked = false;
      while (const auto hit = lathe.intersect(origin, direction)) {
        if (hit->part == Shells::kGlass || shells.fused) {
          leaked |= in_glass == (hit->from_front == (hit->part == Shells::kGlass));
          in_glass = !in_glass;
        } else {
          leaked |= in_glass;
        }
        origin = hit->point + hit->span_normal * (hit->from_front ? -1.0F : 1.0F) * lathe.clearance_mm();
      }
      leaks += leaked || in_glass;
    }
    EXPECT_LE(leaks, 5) << "seed " << seed << ", " << lathe.spans().size() << " spans";
  }
}

TEST(Shells, KeepTheMapsInPlace) {
  const Vessel vessel = random_vessel(5);
  const Shells shells = shells_of(vessel);
  const Profile& layer = vessel.material->layer;
  for (const double v : {0.2, 0.5, 0.7}) {
    const double own_v = (v - shells.map_v.x) / shells.map_v.y;
    EXPECT_LT(glm::distance(shells.layer.point_at(shells.layer.arc_at_v(own_v)), layer.point_at(layer.arc_at_v(v))),
              2e-3 * layer.length_mm());
  }
}

}  // namespace
}  // namespace milkink
