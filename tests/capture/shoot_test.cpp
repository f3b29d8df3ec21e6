// The whole command: the guided shoot, resuming, and faults.

#include <csignal>
#include <fstream>

#include "core/base/files.h"
#include "core/formats/journal.h"
#include "core/formats/shoot_settings.h"
#include "core/image/read.h"
#include "tests/capture/expect_pass.h"
#include "tests/support/fakes/soak.h"

namespace milkink::fakes {
namespace {

/// A highlight half-way between the camera and the lamp, on a lamp arm whose zero is 20° short of the camera's line.
Image with_highlight(const Truth& truth) {
  Image image = cylinder_picture(truth);
  const int x = 48 + static_cast<int>(36 * std::sin(radians((truth.lamp_deg - 20) / 2)));
  for (int y = 20; y < 26; ++y) image(x - 1, y) = image(x, y) = vec3(1);
  return image;
}

TEST(Shoot, SurvivesEveryKindOfFault) {
  const SoakReport report = run_soak({.frames = 60, .rounds = 1});
  EXPECT_THAT(report.audit.problems, testing::IsEmpty());
  EXPECT_EQ(report.faults, 20);
  EXPECT_LT(report.audit.worst_error_deg, 0.1);
  EXPECT_LE(report.descriptor_growth, 3);
}

TEST(Shoot, AsksWhatItNeedsAndFindsTheLampAngle) {
  FakeRig rig(
      {.camera = {.subject = with_highlight}, .more = "[gantry.axes.lamp]\nletter = 'Y'\nmin_deg = 0\nmax_deg = 80"});
  // The arm is home; ready; test again; go on; a height with a unit; the height; refilled; shoot.
  const Outcome outcome = rig.capture({"--width", "2000"}, "\n\nt\n\n25 cm\n250\n\n\n");
  ASSERT_DONE(outcome);
  EXPECT_THAT(outcome.err, HasSubstr("48 frames a pass are recommended"));
  EXPECT_THAT(outcome.err, HasSubstr("fill it with ink"));
  EXPECT_THAT(outcome.err, HasSubstr("Is it full of ink?"));
  expect_true_pass(rig, 48);
  const ShootSettings settings = read_shoot_settings(rig.shoot());
  EXPECT_EQ(settings.vessel.height_mm, 250);
  EXPECT_EQ(settings.turntable.step_deg, 7.5);
  EXPECT_EQ(settings.lamp.azimuth_deg, 50);
  EXPECT_NEAR(read_truth(rig.shoot() / "ink/ink_0047.jpg").lamp_deg, 50, 0.06);
  EXPECT_NEAR(rig.mechanism.true_deg(1), 0, 0.5);
  const Image rollout = read_image(rig.shoot() / "progress_milk.jpg");
  for (int x = 0; x < rollout.width; ++x) ASSERT_GT(rollout(x, rollout.height / 2).g, 0.05) << x;
}

TEST(Shoot, UnattendedItStopsForTheRefill) {
  FakeRig rig;
  EXPECT_FAILS(rig.capture({"--yes", "--frames", "4"}), "Fill the vessel with ink");
  rig.camera.fill_with_ink();
  const Outcome outcome = rig.capture({"--yes"});
  ASSERT_DONE(outcome);
  EXPECT_THAT(outcome.out, testing::Not(HasSubstr("Warning")));
  expect_true_pass(rig, 4);
  expect_true_pass(rig, 4, 0.002, "ink");
}

TEST(Shoot, DryRunTouchesNothing) {
  FakeRig rig({.gantry_keys = "settle_s = 2",
               .table_keys = "speed_deg_s = 5\naccel_deg_s2 = 10",
               .more = "[camera.settings]\nshutterspeed = '1/2'"});
  // 0.5 s of exposure, 2.5 s to turn 10°, and 2 s to settle.
  EXPECT_THAT(rig.capture({"--dry-run", "--frames", "36"}).out, HasSubstr("About 6 min 00 s in all"));
  EXPECT_FALSE(fs::exists(rig.shoot()));
  EXPECT_EQ(rig.camera.calls() + rig.controller.lines().size(), 0);
}

TEST(Shoot, ShootsDamagedFramesAgainAndDeletesNoPicture) {
  FakeRig rig;
  ASSERT_DONE(rig.capture(milk_pass(12)));
  fs::remove(rig.shoot() / "milk/milk_0003.jpg");
  std::fstream(rig.shoot() / "milk/milk_0007.jpg").seekp(1000) << "rot";
  ASSERT_DONE(rig.capture(milk_pass(12)));
  expect_true_pass(rig, 12);
  EXPECT_TRUE(fs::exists(rig.shoot() / "set_aside/milk_0007.jpg"));

  EXPECT_FAILS(rig.capture(milk_pass(6)), "begun with 12 frames");
  ASSERT_DONE(rig.capture(milk_pass(6, {"--no-checks", "--restart"})));
  expect_true_pass(rig, 6);
  EXPECT_EQ(std::distance(fs::directory_iterator(rig.shoot() / "set_aside"), {}), 13);
}

TEST(Shoot, DoesNotGoOnWithTheOtherFilling) {
  FakeRig rig;
  ASSERT_DONE(rig.capture(milk_pass(24)));
  fs::remove(rig.shoot() / "milk/milk_0023.jpg");
  rig.camera.fill_with_ink();
  EXPECT_FAILS(rig.capture(milk_pass(24)), "the filling");
  EXPECT_EQ(rig.files_saved(), 23);
}

TEST(Shoot, RefusesAFolderOfOtherPictures) {
  FakeRig rig;
  write_file(rig.shoot() / "Milk/IMG_0001.JPG", "somebody's");
  EXPECT_FAILS(rig.capture(milk_pass(4)), "did not take");
  EXPECT_FALSE(fs::exists(rig.shoot() / "journal.jsonl"));
}

TEST(Shoot, TwoCapturesShareNeitherShootNorPortNorCamera) {
  FakeRig rig({.gantry_keys = "settle_s = 0.2"});
  const auto first = rig.start(milk_pass(1000));
  rig.await_files(*first, 1);
  EXPECT_FAILS(rig.capture(milk_pass(1000)), "using this shoot");
  EXPECT_FAILS(run_milkink({"capture", rig.scratch / "other", "--rig", rig.rig_file(), "--yes"}), "using this port");
  EXPECT_FAILS(rig.capture({"--list"}), "using this camera");
  EXPECT_FALSE(first->ended());
}

}  // namespace
}  // namespace milkink::fakes
