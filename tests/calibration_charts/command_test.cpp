#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "calibration/charts/board.h"
#include "core/base/files.h"
#include "core/formats/calibration.h"
#include "core/image/read.h"
#include "core/image/write.h"
#include "tests/support/harness.h"

namespace milkink {
namespace {

using testing::HasSubstr;

TEST(Calibrate, FitsRealPhotographsIntoOneFile) {
  SKIP_WITHOUT_SHARED_DATA();
  const Scratch scratch;
  const fs::path file = scratch / "camera.toml";
  const Outcome lens = run_milkink({"calibrate", "lens", shared_data("real/checkerboard"), "--board", "9x6",
                                    "--square-mm", "25", "-o", file, "--json"});
  ASSERT_EQ(lens.status, 0) << lens.err;
  const auto summary = nlohmann::json::parse(lens.out);
  EXPECT_NEAR(summary["focal_px"].get<double>(), 535.92, 5.36);
  EXPECT_LE(summary["rms_px"].get<double>(), 0.41);
  EXPECT_EQ(summary["used"].size(), 13);

  const Outcome colour =
      run_milkink({"calibrate", "colour", shared_data("real/camera_files/colorchart.dng"), "-o", file});
  ASSERT_EQ(colour.status, 0) << colour.err;
  const Calibration calibration = read_calibration(file);
  ASSERT_TRUE(calibration.lens && calibration.colour);
  EXPECT_NEAR(calibration.lens->lens.focal_px, summary["focal_px"].get<double>(), 1e-5);
  EXPECT_LT(calibration.colour->mean_delta_e, 4);
  EXPECT_TRUE(fs::exists(scratch / "camera.lens.jpg") && fs::exists(scratch / "camera.colour.jpg"));

  // These boards were held by hand, so no axis fits them, and the file stays as it was.
  const std::string before = read_file(file, 1);
  EXPECT_EQ(run_milkink({"calibrate", "axis", shared_data("real/checkerboard"), "-o", file}).status, 1);
  EXPECT_EQ(read_file(file, 1), before);
}

TEST(Calibrate, PrintsItsTargetAtTrueSize) {
  const Scratch scratch;
  for (const char* name : {"b.png", "b.pdf", "b.svg", "b.pdf"}) {
    ASSERT_EQ(run_milkink({"calibrate", "target", "--board", "7x4", "--square-mm", "30", "-o", scratch / name}).status,
              0);
  }
  EXPECT_THAT(read_file(scratch / "b.pdf", 1), HasSubstr("/MediaBox [0 0 841.8898 595.2756]"));
  EXPECT_THAT(read_file(scratch / "b.svg", 1), HasSubstr(R"(width="297mm" height="210mm" viewBox="0 0 297 210")"));
  const Image page = read_image(scratch / "b.png");
  const BoardView view = find_board(page, {{7, 4}, 30});
  ASSERT_EQ(view.corners.size(), 28);
  EXPECT_NEAR((view.corners[6].seen_px.x - view.corners[0].seen_px.x) * 297 / page.width, 180, 0.02);
}

TEST(Calibrate, LeavesOtherPeoplesFilesAlone) {
  const Scratch scratch;
  const std::string theirs = "[vessel]\nheight_mm = 250\n";
  for (const char* name : {"shoot.toml", "paper.pdf", "photo.png"}) write_file(scratch / name, theirs);
  EXPECT_EQ(run_milkink({"calibrate", "lens", scratch.path(), "-o", scratch / "shoot.toml"}).status, 1);
  EXPECT_EQ(run_milkink({"calibrate", "lens", scratch.path(), "-o", scratch / "photo.png"}).status, 2);
  EXPECT_EQ(run_milkink({"calibrate", "target", "-o", scratch / "paper.pdf"}).status, 1);
  EXPECT_EQ(run_milkink({"calibrate", "target", "-o", scratch / "photo.png"}).status, 1);
  for (const char* name : {"shoot.toml", "paper.pdf", "photo.png"}) EXPECT_EQ(read_file(scratch / name, 1), theirs);
}

TEST(Calibrate, DoesNotTakeItsOwnPicturesForPhotographs) {
  const Scratch scratch;
  write_image(scratch / "white.flat.png", Image(64, 48, vec3(0.5F)));
  for (int run = 0; run < 2; ++run) {
    const Outcome outcome = run_milkink({"calibrate", "flat", scratch.path(), "-o", scratch / "c.toml"});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
  }
}

TEST(CalibrationFile, KeepsEveryNumber) {
  const Scratch scratch;
  const Calibration written{
      .lens = LensCalibration{{1234.5, {300.25, 200.75}, {-0.1, 0.02, 1e-5, 0, 3}}, {600, 400}, 0.25},
      .axis = AxisCalibration{812.5, 3.25, -1.5, 0.75, 0.125},
      .colour = ColourCalibration{mat3(1, 2, 3, 4, 5, 6, 7, 8, 9), 1.5}};
  write_calibration(scratch / "a.toml", written);
  const Calibration read = read_calibration(scratch / "a.toml");
  EXPECT_EQ(read.lens->lens.distortion, written.lens->lens.distortion);
  EXPECT_EQ(read.colour->true_from_seen, written.colour->true_from_seen);
  write_calibration(scratch / "b.toml", read);
  EXPECT_EQ(read_file(scratch / "b.toml", 1), read_file(scratch / "a.toml", 1));
  EXPECT_THAT(read_file(scratch / "a.toml", 1), HasSubstr("red = [1.000000, 4.000000, 7.000000]"));
}

}  // namespace
}  // namespace milkink
