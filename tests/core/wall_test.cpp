#include "core/optics/wall.h"

#include <gtest/gtest.h>

#include "core/base/random.h"
#include "core/optics/camera.h"
#include "core/optics/filling.h"
#include "core/optics/fresnel.h"
#include "core/optics/wall_glow.h"

namespace milkink {
namespace {

Wall cylinder(double radius_mm, double thickness_mm) {
  return {radius_curve_of(Profile({{radius_mm, 0}, {radius_mm, 200}})), thickness_mm, 1.5};
}

TEST(Camera, RaysAndProjectionsAreInverses) {
  const Camera camera{
      {900, {310, 250}, {-0.25, 0.1, 0.002, -0.001, 0}}, {20, 200, 800}, camera_orientation(0.2, -0.1, 0.05)};
  Random random(3);
  for (int i = 0; i < 100; ++i) {
    const dvec2 pixel(i * 6.4, random.uniform(0, 480));
    EXPECT_LT(glm::distance(project(camera, camera.eye + 500.0 * ray_through(camera, pixel)), pixel), 1e-5);
  }
  EXPECT_LT(ray_through(camera, camera.lens.centre_px).y, 0) << "positive pitch looks down";
}

TEST(Wall, RaysMeetACylindersLayerWhereSnellSays) {
  const double outer = 45, inner = 39, n = 1.5;
  for (const double b : {1.0, 20.0, 40.0}) {
    const double expected = std::asin(b / outer) - std::asin(b / (n * outer)) + std::asin(b / (n * inner));
    const double distance_mm = 1000 - std::sqrt(outer * outer - b * b);
    EXPECT_NEAR(trace_to_layer(cylinder(outer, outer - inner), {b, 100, 1000}, {0, 0, -1}, distance_mm + 1).angle,
                expected, 1e-6);
  }
}

TEST(Wall, ThePathOutIsThePathIn) {
  std::vector<dvec2> points;
  for (int y = 0; y <= 200; ++y) points.emplace_back(55 + 15 * std::sin(y / 30.0), y);
  const Wall wall{fit_radius_curve(points, 200, 24), 7, 1.5};
  const dvec3 eye(0, 220, 900);
  Random random(4);
  for (int i = 0; i < 200; ++i) {
    const LayerPlace place{(i - 100) / 130.0, random.uniform(15, 185)};
    const dvec3 point = crossing_towards(wall, place, eye).point;
    const LayerPlace found = trace_to_layer(wall, eye, glm::normalize(point - eye), glm::distance(point, eye) + 0.5);
    EXPECT_NEAR(found.angle, place.angle, 1e-4);
    EXPECT_NEAR(found.outer_y_mm, place.outer_y_mm, 5e-3);
    EXPECT_NEAR(outer_y_over(wall, layer_point(wall, place.outer_y_mm)), place.outer_y_mm, 1e-3);
  }
}

TEST(Wall, ACylinderFocusesTheLampOnItsLayer) {
  // Near the axis, a beam of width b lands on an arc of r b (1/R - 1/nR + 1/nr).
  const double spread = 39 * (1 / 45.0 - 1 / (1.5 * 45) + 1 / (1.5 * 39));
  EXPECT_NEAR(irradiance_on_layer(cylinder(45, 6), {0, 100}, lamp_at(0, 0, 1e7, {0, 100, 0})), 0.96 / spread, 1e-4);
}

TEST(Wall, AThinOneTurnsBackWhatAFlatPlateDoes) {
  double flat_plate = 0;
  for (int i = 0; i < 10000; ++i)
    flat_plate += fresnel(std::sqrt((static_cast<float>(i) + 0.5F) / 10000), 1 / 1.5F) / 10000.0;
  EXPECT_NEAR(flat_plate, 0.596, 0.001);  // the published value
  const Profile outer({{100, 0}, {100, 200}}), layer({{99.8, 0}, {99.8, 200}});
  const WallGlow glow(filled_vessel_lathe(outer, layer), layer, 0.2, 1.5, 64);
  const Image lit = glow.gather(Image(glow.size().x, glow.size().y, vec3(1)));
  for (int y = 1; y + 1 < lit.height; ++y) EXPECT_NEAR(lit(5, y).r, flat_plate, 0.01);
}

TEST(Filling, TransmissionComesBackFromTheTwoPasses) {
  Random random(6);
  for (int i = 0; i < 100; ++i) {
    const vec3 diffuse(random.uniform()), transmission = (1.0F - diffuse) * random.uniform();
    EXPECT_NEAR(transmission_from(layer_over_liquid(diffuse, transmission, 0.85F), diffuse, 0.85F).r, transmission.r,
                2e-3);
  }
}

}  // namespace
}  // namespace milkink
