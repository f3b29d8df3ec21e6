// The serial drivers against fake controllers, with each picture showing where the table really stood.

#include <sys/time.h>

#include <csignal>

#include "capture/drivers/drivers.h"
#include "capture/drivers/serial_port.h"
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
  const Outcome outcome = capture_with(rig, 36, [&](pid_t) { rig.controller.inject(ControllerFault::kChipReset); });
  ASSERT_DONE(outcome);
  EXPECT_THAT(outcome.err, HasSubstr("from the pictures"));
  expect_true_pass(rig, 36, kFoundDeg);
  EXPECT_THAT(rig.controller.bad_lines(), testing::IsEmpty());
}

class EachDriver : public EachFirmware {};

TEST_P(EachDriver, CtrlCStopsTheMotionAndTheShootResumes) {
  FakeRig rig({.firmware = GetParam(), .move_s = {}, .table_keys = "speed_deg_s = 300\naccel_deg_s2 = 1e5"});
  const auto ctrl_c = [&](pid_t pid) { rig.controller.during_next_move([pid] { kill(pid, SIGINT); }); };
  EXPECT_FAILS(capture_with(rig, 8, ctrl_c), "Run the command again");
  EXPECT_FALSE(rig.mechanism.moving()) << "The last line was " << rig.controller.lines().back();
  ASSERT_DONE(rig.capture(milk_pass(8)));
  expect_true_pass(rig, 8, kFoundDeg);
}

TEST_P(EachDriver, StopsAtALimitSwitchEvenIfTheCameraFailsToo) {
  FakeRig rig({.camera = {.download_s = 0.02},
               .firmware = GetParam(),
               .gantry_keys = "timeout_s = 4\nsettle_s = 0\nhome = true"});
  const auto both = [&](pid_t) {
    rig.camera.inject(CameraFault::kShortFile);
    rig.controller.inject(ControllerFault::kLimitSwitch);
  };
  EXPECT_FAILS(capture_with(rig, 12, both), "limit switch");
  EXPECT_THAT(rig.controller.lines(GetParam() == Firmware::kMarlin ? "G28 R0 X" : "$H"), testing::SizeIs(1));
  ASSERT_DONE(rig.capture(milk_pass(12)));
  expect_true_pass(rig, 12);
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
  EXPECT_FAILS(capture_with(rig, 36, [&](pid_t) { rig.controller.inject(ControllerFault::kLimitSwitch); }), "ALARM:1");
  EXPECT_FAILS(rig.capture(milk_pass(36)), "--unlock");
  EXPECT_EQ(rig.controller.lines("$X").size(), 0);
  ASSERT_DONE(rig.capture(milk_pass(36, {"--no-checks", "--unlock"})));
  expect_true_pass(rig, 36, kFoundDeg);
}

TEST(Gantry, UnlockDoesNotReachALaterAlarm) {
  FakeRig rig;
  const auto reset = [&](pid_t) { rig.controller.inject(ControllerFault::kSoftReset); };
  EXPECT_FAILS(capture_with(rig, 12, reset, {"--no-checks", "--unlock"}), "locked by an alarm");
  EXPECT_THAT(rig.controller.lines("$X"), testing::IsEmpty());
}

TEST(Gantry, MarlinGoesOnFromItsCountsAfterAMoveWasCutShort) {
  FakeRig rig({.firmware = Firmware::kMarlin});
  EXPECT_FAILS(capture_with(rig, 36, [&](pid_t) { rig.controller.inject(ControllerFault::kLimitSwitch); }),
               "endstops hit");
  ASSERT_DONE(rig.capture(milk_pass(36)));
  expect_true_pass(rig, 36, kFoundDeg);
}

TEST(Gantry, MarlinDoesNotHomeForAnAxisThatItLacks) {
  FakeRig rig({.firmware = Firmware::kMarlin, .gantry_keys = "home = true", .table_keys = "letter = 'A'"});
  EXPECT_FAILS(rig.capture(milk_pass(4)), "has no A axis");
  EXPECT_THAT(rig.controller.lines("G28"), testing::IsEmpty());
}

TEST(Gantry, ARestartKeepsTheTablesLimitsWhereTheyWere) {
  FakeRig rig({.table_keys = "speed_deg_s = 1e4\naccel_deg_s2 = 1e6\nmin_deg = -5\nmax_deg = 365"});
  capture_with(rig, 8, [](pid_t pid) { kill(pid, SIGKILL); });
  ASSERT_DONE(rig.capture(milk_pass(8, {"--no-checks", "--restart"})));
  EXPECT_NEAR(read_truth(rig.shoot() / "milk/milk_0007.jpg").table_deg, 315, 0.06);
}

TEST(Gantry, HomesAgainAfterAResetInMotion) {
  FakeRig rig({.gantry_keys = "timeout_s = 4\nsettle_s = 0\nhome = true"});
  ASSERT_DONE(capture_with(rig, 36, [&](pid_t) { rig.controller.inject(ControllerFault::kSoftReset); }));
  EXPECT_EQ(rig.controller.lines("$H").size(), 2);
  EXPECT_EQ(rig.controller.lines("$X").size(), 0);
  expect_true_pass(rig, 36);
}

TEST(Gantry, FindsATableThatWasTurnedFarByHand) {
  FakeRig rig;
  capture_with(rig, 36, [](pid_t pid) { kill(pid, SIGKILL); });
  rig.mechanism.slip(-73.3);
  ASSERT_DONE(rig.capture(milk_pass(36)));
  expect_true_pass(rig, 36, kFoundDeg);
}

TEST(Gantry, StopsWhenAPlainVesselCannotTellItsAngle) {
  FakeRig rig({.camera = {.subject = [](const Truth& truth) { return cylinder_picture(truth, true); }}});
  EXPECT_FAILS(capture_with(rig, 72, [&](pid_t) { rig.controller.inject(ControllerFault::kChipReset); }),
               "same from every side");
  EXPECT_FAILS(rig.capture(milk_pass(72)), "--table-deg");
  ASSERT_DONE(rig.capture(milk_pass(72, {"--no-checks", "--table-deg", std::to_string(rig.mechanism.true_deg(0))})));
  expect_true_pass(rig, 72);
}

TEST(Gantry, WarnsOfWrongGearingAndDirection) {
  FakeRig rig({.table_keys = "speed_deg_s = 1e4\naccel_deg_s2 = 1e6\nreverse = true\nunits_per_turn = 361"});
  const Outcome outcome = rig.capture(milk_pass(12, {}));
  EXPECT_THAT(outcome.out, HasSubstr("The near side moves left"));
  EXPECT_THAT(outcome.out, testing::ContainsRegex("is (0.9|1.0).° from where it began"));
}

// Ctrl-C is a signal, and the line that stops the table comes right after it.
TEST(Gantry, ASignalIsNoLostPort) {
  FakeRig rig({.firmware = Firmware::kMarlin});
  capture::SerialPort port(rig.scratch / "tty", 250000);
  struct sigaction action = {};
  action.sa_handler = [](int) {};
  sigaction(SIGALRM, &action, nullptr);
  const itimerval storm{{0, 200}, {0, 200}}, calm{};
  setitimer(ITIMER_REAL, &storm, nullptr);
  const std::string problem = error_of([&] {
    for (int line = 0; line < 10000; ++line) {
      port.write("G90\n");
      port.read_line(60);
    }
  });
  setitimer(ITIMER_REAL, &calm, nullptr);
  EXPECT_EQ(problem, "");
}

TEST(Gantry, ChecksLimitsBeforeAnyMove) {
  FakeRig rig({.more = "[gantry.axes.lamp]\nletter = 'Y'\nmin_deg = 0\nmax_deg = 60"});
  EXPECT_FAILS(rig.capture(milk_pass(4, {"--lamp-deg", "75"})), "gantry.axes.lamp.max_deg");
  EXPECT_EQ(rig.controller.lines().size(), 0);
}

TEST(Gantry, RampsGentlyWhereTheControllerWouldNot) {
  FakeRig rig({.firmware = Firmware::kGrblHal, .move_s = {}});
  const auto gantry = capture::make_grbl_gantry(
      {.port = rig.scratch / "tty", .axes = {{Axis::kTable, {.speed_deg_s = 100, .accel_deg_s2 = 200}}}});
  EXPECT_THAT(gantry->connect().concerns, testing::ElementsAre(HasSubstr("$1=255")));
  gantry->move_to(Axis::kTable, 63);
  EXPECT_NEAR(gantry->reading_deg(Axis::kTable), 63, 0.001);
  double speed_deg_s = 0;
  for (const std::string& line : rig.controller.lines("G53")) {
    const double next_deg_s = std::stod(line.substr(line.find('F') + 1)) / 60;
    EXPECT_NEAR(next_deg_s, speed_deg_s, 25);
    speed_deg_s = next_deg_s;
  }
  EXPECT_LT(speed_deg_s, 25);
  EXPECT_THAT(rig.controller.lines("G4"), testing::SizeIs(1));  // no piece waits for the one before
}

}  // namespace
}  // namespace milkink::fakes
