#include "calibration/fit_rig.h"

#include <gmock/gmock.h>

#include "core/base/files.h"
#include "core/base/random.h"
#include "core/image/write.h"
#include "tests/support/small_shoot.h"

namespace milkink {
namespace {

using testing::Contains, testing::HasSubstr;

void expect_angles(const PassRig& pass, const std::vector<double>& table_deg, double start_deg, double tolerance_deg) {
  ASSERT_EQ(pass.poses.size(), table_deg.size());
  for (size_t i = 0; i < table_deg.size(); ++i) {
    EXPECT_NEAR(degrees(wrap_angle(pass.poses[i].angle - radians(table_deg[i] + start_deg))), 0, tolerance_deg)
        << "frame " << i;
  }
}

TEST(FitRig, FindsTheCameraAndBothSeats) {
  SimulatorOptions options = small_rig(11);
  options.pitch_deg = 12;
  const SmallShoot shoot(options, even_angles(30, -360));
  const Rig rig = fit_rig(open_shoot(shoot.path())).rig;
  const Camera camera = camera_of(rig.lens, rig.viewpoint), &truth = shoot.simulator.camera();
  EXPECT_LT(glm::distance(camera.eye, truth.eye), 0.008 * truth.eye.z);
  for (int axis = 0; axis < 3; ++axis)
    EXPECT_LT(glm::distance(camera.world_from_camera[axis], truth.world_from_camera[axis]), radians(0.2));
  EXPECT_LT(glm::distance(rig.passes[0].seating.offset_mm, shoot.simulator.seat(Liquid::kMilk).offset_mm), 0.15);
  expect_angles(rig.passes[1], even_angles(30, -360), shoot.simulator.seat(Liquid::kInk).start_deg, 0.1);
}

TEST(FitRig, FollowsUnevenStepsOverSeveralTurns) {
  Random random(2);
  std::vector<double> angles = {0};
  while (angles.back() < 700) angles.push_back(angles.back() + random.uniform(11, 19));
  std::vector<double> short_turn = even_angles(28, 345);
  const SmallShoot shoot(small_rig(12), angles, short_turn);
  const RigFit fit = fit_rig(open_shoot(shoot.path()));
  expect_angles(fit.rig.passes[0], angles, 0, 0.2);
  expect_angles(fit.rig.passes[1], short_turn, shoot.simulator.seat(Liquid::kInk).start_deg, 0.2);
  EXPECT_THAT(fit.findings.notes, Contains(HasSubstr("bridge the gap")));
}

TEST(FitRig, ReportsASkippedADoubledAndAStrayFrame) {
  std::vector<double> angles = even_angles(30);
  angles.erase(angles.begin() + 7);
  angles.insert(angles.begin() + 20, angles[20]);
  const SmallShoot shoot(small_rig(13), angles, even_angles(30));
  write_image(shoot.path() / "ink/0010.jpg", Image(240, 360, vec3(0.01F)));
  const RigFit fit = fit_rig(open_shoot(shoot.path()));
  expect_angles(fit.rig.passes[0], angles, 0, 0.2);
  EXPECT_THAT(fit.findings.notes, Contains(HasSubstr("0008.jpg a frame was skipped")));
  EXPECT_THAT(fit.findings.notes, Contains(HasSubstr("0022.jpg a frame was doubled")));
  EXPECT_THAT(fit.dropped[1], testing::ElementsAre(9));
}

TEST(FitRig, RefusesHalfATurnAndATableThatStoodStill) {
  const SmallShoot shoot(small_rig(14), even_angles(16, 180), std::vector<double>(10, 0.0));
  EXPECT_THAT(error_of([&] { fit_rig(open_shoot(shoot.path())); }), HasSubstr("never comes back"));
  EXPECT_THAT(error_of([&] { fit_rig(open_shoot(shoot.path() / "ink")); }), HasSubstr("does not move"));
}

TEST(FitRig, RefusesFramesOutOfOrder) {
  std::vector<double> shuffled;
  for (int i = 0; i < 24; ++i) shuffled.push_back(i * 7 % 24 * 15);
  const SmallShoot shoot(small_rig(17), shuffled, {0});
  EXPECT_THAT(error_of([&] { fit_rig(open_shoot(shoot.path() / "milk")); }), HasSubstr("order"));
}

TEST(FitRig, RefusesTwoDifferentVessels) {
  SimulatorOptions other = small_rig(15);
  const SmallShoot shoot(other);
  other.vessel.seed += 2;
  simulate_pass(Simulator(other), Liquid::kInk, even_angles(24), shoot.path() / "ink");
  EXPECT_THAT(error_of([&] { fit_rig(open_shoot(shoot.path())); }), HasSubstr("different vessels"));
  other.vessel.shape = VesselShape::kGourd;
  simulate_pass(Simulator(other), Liquid::kInk, even_angles(24), shoot.path() / "ink");
  EXPECT_THAT(error_of([&] { fit_rig(open_shoot(shoot.path())); }), HasSubstr("different vessels"));
}

TEST(FitRig, FindsAClearBaseOnATableThatMatchesTheBackdrop) {
  // In the first, the table's far edge does not show. In the second, its underside makes the clearest circle.
  for (const auto& [options, frames] :
       {std::pair{SimulatorOptions{.vessel = {VesselShape::kBottle, 179.5, 3, 2, 768},
       .size_px = {400, 600},
       .seed = 2,
       .pitch_deg = 10.4,
       .backdrop = 0.039F},
                  20},
        std::pair{SimulatorOptions{.vessel = {VesselShape::kFootedUrn, 179.271, 6.95, 17, 768},
        .size_px = {400, 600},
        .seed = 17,
        .pitch_deg = 0.186,
        .lamp_azimuth_deg = -39.395,
        .backdrop = 0.04F},
                  24}}) {
    const SmallShoot shoot(options, art_glass_vase(options.vessel), even_angles(frames));
    const double radius_mm = shoot.simulator.truth().outer.max_radius_mm();
    EXPECT_NEAR(fit_rig(open_shoot(shoot.path())).rig.wall.outer.max_radius_mm(), radius_mm, 0.007 * radius_mm);
  }
}

TEST(FitRig, APlainVesselFallsBackAndSaysSo) {
  SimulatorOptions options = small_rig(16);
  options.pitch_deg = 10;
  Material plain = art_glass_vase(options.vessel);
  plain.diffuse = Image(64, 64, vec3(0.1F));
  plain.transmission = Image(64, 64, vec3(0.3F, 0.6F, 0.8F));
  const Simulator simulator(options, plain);
  const Scratch shoot;
  simulate_shoot(simulator, even_angles(24), even_angles(24), shoot.path());
  const RigFit fit = fit_rig(open_shoot(shoot.path()));
  EXPECT_THAT(fit.findings.notes, Contains(HasSubstr("assumed to be even steps")));
  EXPECT_THAT(fit.findings.notes, Contains(HasSubstr("the wall is taken as")));
  EXPECT_NEAR(fit.rig.wall.outer.max_radius_mm(), plain.outer.max_radius_mm(), 0.6);
  EXPECT_NEAR(degrees(fit.rig.viewpoint.pitch), 10, 1.5);
}

}  // namespace
}  // namespace milkink
