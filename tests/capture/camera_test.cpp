// Unmodified libgphoto2 against the fake PTP/IP camera, and the watched folder.

#include "capture/drivers/drivers.h"
#include "capture/waiting.h"
#include "core/base/files.h"
#include "core/formats/journal.h"
#include "tests/capture/expect_pass.h"

namespace milkink::fakes {
namespace {

class EachVendor : public testing::TestWithParam<Vendor> {};

TEST_P(EachVendor, KeepsEveryFileOfEachBracketAndClearsTheCamera) {
  FakeRig rig({.camera = {.vendor = GetParam(), .exposure_s = 0.01, .raw_too = true},
               .camera_keys = "timeout_s = 2\nbrackets = [1, 0, -1]"});
  ASSERT_DONE(rig.capture(milk_pass(4)));
  expect_true_pass(rig, 4);
  const JournalFrame frame = read_journal_frames(rig.shoot(), "milk")[2];
  ASSERT_EQ(frame.files.size(), 6);
  EXPECT_EQ(frame.files[0].path.filename(), "milk_0002_a.jpg");
  EXPECT_EQ(frame.files[0].stops, -1);
  EXPECT_NEAR(*frame.files[0].exposure_s, 0.005, 1e-6);
  EXPECT_EQ(run_program({"sha256sum", frame.files[5].path}).out.substr(0, 64), frame.files[5].sha256);
  EXPECT_EQ(rig.camera.pictures_held(), 0);
  // The shutter speed is back as it was.
  EXPECT_THAT(rig.capture({"--list"}).out, testing::ContainsRegex("shutterspeed = (0.0100s|1/100) "));
}

TEST_P(EachVendor, NeverMovesDuringAnExposureAndRefusesAStalePicture) {
  FakeRig rig({.camera = {.vendor = GetParam(), .exposure_s = 0.1, .download_s = 0.02}});
  const Outcome outcome = capture_with(rig, 8, [&](pid_t) { rig.camera.inject(CameraFault::kStalePicture); });
  ASSERT_DONE(outcome);
  EXPECT_THAT(outcome.err, HasSubstr("does not belong"));
  expect_true_pass(rig, 8);
}

TEST_P(EachVendor, FollowsANewFolderOnTheCard) {
  FakeRig rig({.camera = {.vendor = GetParam()},
               .more = GetParam() == Vendor::kGeneric ? "" : "[camera.settings]\ncapturetarget = 'Memory card'"});
  const Outcome outcome = capture_with(rig, 24, [&](pid_t) { rig.camera.inject(CameraFault::kNewFolder); });
  ASSERT_DONE(outcome);
  expect_true_pass(rig, 24);
  EXPECT_EQ(rig.camera.pictures_held(), 0) << outcome.err;
}

INSTANTIATE_TEST_SUITE_P(Camera, EachVendor, testing::Values(Vendor::kGeneric, Vendor::kNikon, Vendor::kCanon),
                         [](const auto& test) {
                           return (std::array{"Generic", "Nikon", "Canon"}[test.index]);
                         });

TEST(Camera, NoticesAndCuresPicturesThatComeOneLate) {
  FakeRig rig({.camera = {.vendor = Vendor::kNikon}});
  rig.camera.inject(CameraFault::kStuckInMemory);
  const Outcome outcome = rig.capture(milk_pass(4));
  ASSERT_DONE(outcome);
  EXPECT_THAT(outcome.err, HasSubstr("stuck in its memory"));
  expect_true_pass(rig, 4);
}

TEST(Camera, IsKeptAwakeWhileNothingHappens) {
  FakeRig rig;
  setenv("HOME", rig.scratch.path().c_str(), 1);
  const auto camera = capture::make_gphoto_camera({.port = rig.camera.port(), .timeout_s = 2});
  camera->connect({});
  camera->expect_quiet();
  const int calls = rig.camera.calls();
  for (const capture::Deadline patience(20); rig.camera.calls() == calls && !patience.passed(); usleep(100000)) {
    camera->expect_quiet();
  }
  EXPECT_GT(rig.camera.calls(), calls);
}

TEST(Camera, LocksWhatWasAutomaticAndTakesSettingsAsPeopleWriteThem) {
  FakeRig rig({.camera = {.automatic = true, .battery_percent = 20},
               .more = "[camera.settings]\nshutterspeed = '1/100'\naperture = 11\nISO = 200"});
  const Outcome outcome = rig.capture(milk_pass(4, {}));
  ASSERT_DONE(outcome);
  EXPECT_THAT(outcome.out, HasSubstr("battery is at 20%"));
  EXPECT_THAT(outcome.out, HasSubstr("is clipped"));
  const std::string settings = rig.capture({"--list"}).out;
  for (const char* line : {"focusmode = Manual", "whitebalance = Daylight", "expprogram = M", "f-number = f/11",
                           "iso = 200", "shutterspeed = 0.0100s", "capturemode = Single Shot"}) {
    EXPECT_THAT(settings, HasSubstr(line));
  }
}

TEST(Camera, KnowsCanonsOwnWordsAndSetsANumberThatIsOnlyALittleOff) {
  FakeRig rig(
      {.camera = {.vendor = Vendor::kCanon, .automatic = true}, .more = "[camera.settings]\ncolortemperature = 5500"});
  EXPECT_THAT(rig.capture({"--list"}).out, HasSubstr("whitebalance = AWB White"));
  ASSERT_DONE(rig.capture(milk_pass(4)));
  const std::string settings = rig.capture({"--list"}).out;
  EXPECT_THAT(settings, HasSubstr("whitebalance = Daylight"));
  EXPECT_THAT(settings, HasSubstr("colortemperature = 5500"));
}

TEST(Camera, WatchedFolderNoticesARawThatWasNotYetWhole) {
  const Scratch folder;
  const auto camera = capture::make_folder_camera(
      {.folder = folder.path(), .trigger = {"touch", folder / "1.JPG", folder / "1.NEF"}, .timeout_s = 4});
  camera->connect({});
  camera->expose({});
  EXPECT_THAT(camera->collect(), testing::SizeIs(2));
  EXPECT_EQ(error_of([&] { camera->expect_quiet(); }), "");
  fs::resize_file(folder / "1.NEF", 1000);
  EXPECT_THAT(error_of([&] { camera->expect_quiet(); }), HasSubstr("still being written"));
}

TEST(Camera, NamesASettingThatCannotBeHad) {
  EXPECT_FAILS(FakeRig({.camera = {.automatic = true, .stubborn = true}}).capture(milk_pass(4)), "manual focus");
  EXPECT_FAILS(FakeRig({.camera = {.stubborn = true}, .more = "[camera.settings]\niso = 200"}).capture(milk_pass(4)),
               "ignores iso");
  EXPECT_FAILS(FakeRig({.more = "[camera.settings]\niso = 300"}).capture(milk_pass(4)), "choices are: 100, 200");
  EXPECT_FAILS(FakeRig({.more = "[camera.settings]\nshuterspeed = 1"}).capture(milk_pass(4)), "mean shutterspeed");
}

TEST(Camera, WatchedFolderAndManualTableLeaveTheOriginals) {
  const Scratch scratch;
  write_file(scratch / "source.jpg", camera_jpeg(cylinder_picture({}), {.exposure_s = 0.01}));
  write_file(scratch / "tethered/old.jpg", "from yesterday");
  // It writes slowly, as a tethering program does.
  write_file(scratch / "rig.toml", fmt::format(R"([camera]
driver = "folder"
folder = "tethered"
timeout_s = 6
trigger = ["sh", "-c", 'cd "$0"; (head -c 900 source.jpg; sleep 0.03; tail -c +901 source.jpg) > tethered/$$.JPG &', '{}']
[gantry]
driver = "manual"
settle_s = 0
)",
                                               scratch.path()));
  const std::vector<std::string> words = {
      "capture", scratch / "shoot", "--rig",      scratch / "rig.toml", "--pass", "milk", "--frames",
      "4",       "--yes",           "--no-checks"};
  EXPECT_FAILS(run_milkink(words), "Nobody can answer");
  EXPECT_FAILS(run_milkink({"capture", scratch / "tethered/shoot", "--rig", scratch / "rig.toml"}),
               "inside the watched");
  const Outcome outcome = Running(words, scratch / "run", std::string(99, '\n')).wait();
  ASSERT_DONE(outcome);
  EXPECT_THAT(outcome.err, HasSubstr("table gently to 270°"));
  const auto frames = read_journal_frames(scratch / "shoot", "milk");
  ASSERT_EQ(frames.size(), 4);
  EXPECT_EQ(frames[3].table_deg, 270);
  EXPECT_EQ(read_file(frames[3].files[0].path, 1), read_file(scratch / "source.jpg", 1));
  EXPECT_GE(std::distance(fs::directory_iterator(scratch / "tethered"), {}), 5);
}

}  // namespace
}  // namespace milkink::fakes
