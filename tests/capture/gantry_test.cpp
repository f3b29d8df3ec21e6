// The serial drivers against fake controllers, with each picture showing where the table really stood.

#include <csignal>

#include "capture/drivers/drivers.h"
#include "core/formats/journal.h"
#include "tests/capture/expect_pass.h"

namespace milkink::fakes {
namespace {

using capture::Axis;

/// Of an angle that was found again from the pictures.
constexpr double kFoundDeg = 0.05;

class EachFirmware : public testing::TestWithParam<Firmware> {};

TEST_P(EachFirmware, FindsTheAngleAgainAfterAReset) {
  FakeRig rig({.firmware = GetParam()});
  const Outcome outcome = capture_with(rig, 36, [&](Running&) { rig.controller.inject(ControllerFault::kChipReset); });
  ASSERT_DONE(outcome);
  EXPECT_THAT(outcome.err, HasSubstr("from the pictures"));
  expect_true_pass(rig, 36, kFoundDeg);
  EXPECT_THAT(rig.controller.bad_lines(), testing::IsEmpty());
}

class EachDriver : public EachFirmware {};

TEST_P(EachDriver, CtrlCStopsTheMotionAndTheShootResumes) {
  FakeRig rig({.firmware = GetParam(), .move_s = {}, .table_keys = "speed_deg_s = 300\naccel_deg_s2 = 1e5"});
  EXPECT_FAILS(capture_with(rig, 8,
                            [&](Running& running) {
                              while (!rig.mechanism.moving() && !running.ended()) usleep(500);
                              kill(running.pid(), SIGINT);
                            }),
               "Run the command again");
  EXPECT_FALSE(rig.mechanism.moving());
  ASSERT_DONE(rig.capture(milk_pass(8)));
  expect_true_pass(rig, 8, kFoundDeg);
}

std::string firmware_name(const testing::TestParamInfo<Firmware>& test) {
  return std::array{"Grbl", "GrblHal", "FluidNc", "Marlin"}[static_cast<int>(test.param)];
}

INSTANTIATE_TEST_SUITE_P(Gantry, EachFirmware,
                         testing::Values(Firmware::kGrbl, Firmware::kGrblHal, Firmware::kFluidNc, Firmware::kMarlin),
                         firmware_name);
INSTANTIATE_TEST_SUITE_P(Gantry, EachDriver, testing::Values(Firmware::kGrbl, Firmware::kMarlin), firmware_name);

TEST(Gantry, MarlinMakesEveryStepOfAFineShoot) {
  FakeRig rig({.firmware = Firmware::kMarlin});
  const auto running = rig.start(milk_pass(1200));
  rig.await_files(*running, 12);
  kill(running->pid(), SIGINT);
  running->wait();
  const auto frames = read_journal_frames(rig.shoot(), "milk");
  ASSERT_GE(frames.size(), 12);
  for (const JournalFrame& frame : frames) {
    EXPECT_NEAR(read_truth(frame.files[0].path).table_deg, frame.table_deg, 1e-6);
    EXPECT_NEAR(frame.table_deg, 0.3 * frame.index, 0.0376);
  }
}

TEST(Gantry, NeverClearsAnAlarmUnasked) {
  FakeRig rig;
  EXPECT_FAILS(capture_with(rig, 36, [&](Running&) { rig.controller.inject(ControllerFault::kLimitAlarm); }),
               "ALARM:1");
  EXPECT_FAILS(rig.capture(milk_pass(36)), "--unlock");
  EXPECT_EQ(rig.controller.lines_starting("$X"), 0);
  ASSERT_DONE(rig.capture(milk_pass(36, {"--no-checks", "--unlock"})));
  expect_true_pass(rig, 36, kFoundDeg);
}

TEST(Gantry, HomesAgainAfterAResetInMotion) {
  FakeRig rig({.gantry_keys = "timeout_s = 1\nsettle_s = 0\nhome = true"});
  ASSERT_DONE(capture_with(rig, 36, [&](Running&) { rig.controller.inject(ControllerFault::kSoftReset); }));
  EXPECT_EQ(rig.controller.lines_starting("$H"), 2);
  EXPECT_EQ(rig.controller.lines_starting("$X"), 0);
  expect_true_pass(rig, 36);
}

TEST(Gantry, FindsATableThatWasTurnedFarByHand) {
  FakeRig rig;
  capture_with(rig, 36, [](Running& running) { kill(running.pid(), SIGKILL); });
  rig.mechanism.slip(-73.3);
  ASSERT_DONE(rig.capture(milk_pass(36)));
  expect_true_pass(rig, 36, kFoundDeg);
}

TEST(Gantry, StopsWhenAPlainVesselCannotTellItsAngle) {
  FakeRig rig({.camera = {.subject = [](const Truth& truth) { return cylinder_picture(truth, true); }}});
  EXPECT_FAILS(capture_with(rig, 72, [&](Running&) { rig.controller.inject(ControllerFault::kChipReset); }),
               "same from every side");
  EXPECT_FAILS(rig.capture(milk_pass(72)), "--table-at");
  ASSERT_DONE(rig.capture(milk_pass(72, {"--no-checks", "--table-at", std::to_string(rig.mechanism.true_deg(0))})));
  expect_true_pass(rig, 72);
}

TEST(Gantry, WarnsOfWrongGearingAndDirection) {
  FakeRig rig({.table_keys = "speed_deg_s = 1e4\naccel_deg_s2 = 1e6\nreverse = true\nunits_per_turn = 361"});
  const Outcome outcome = rig.capture(milk_pass(12, {}));
  EXPECT_THAT(outcome.out, HasSubstr("The near side moves left"));
  EXPECT_THAT(outcome.out, testing::ContainsRegex("is (0.9|1.0).° from where it began"));
}

TEST(Gantry, ChecksLimitsBeforeAnyMove) {
  FakeRig rig({.more = "[gantry.axes.lamp]\nletter = 'Y'\nmin_deg = 0\nmax_deg = 60"});
  EXPECT_FAILS(rig.capture(milk_pass(4, {"--lamp", "75"})), "gantry.axes.lamp.max_deg");
  EXPECT_EQ(rig.controller.lines_starting(""), 0);
}

TEST(Gantry, RampsGentlyWhereTheControllerWouldNot) {
  FakeRig rig({.firmware = Firmware::kGrblHal, .move_s = {}});
  const auto gantry = capture::make_grbl_gantry(
      {.port = rig.scratch / "tty", .axes = {{Axis::kTable, {.speed_deg_s = 100, .accel_deg_s2 = 200}}}});
  EXPECT_THAT(gantry->connect().concerns, testing::ElementsAre(HasSubstr("$1=255")));
  gantry->move_to(Axis::kTable, 63);
  EXPECT_NEAR(gantry->reading_deg(Axis::kTable), 63, 0.001);
  EXPECT_LT(rig.mechanism.hardest_jolt(), 25);
}

}  // namespace
}  // namespace milkink::fakes
