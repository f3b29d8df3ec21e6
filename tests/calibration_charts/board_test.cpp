#include <gmock/gmock.h>

#include <opencv2/aruco/charuco.hpp>

#include "calibration/charts/axis.h"
#include "calibration/charts/lens.h"
#include "calibration/charts/target.h"
#include "core/image/write.h"
#include "tests/calibration_charts/synthetic.h"
#include "tests/support/harness.h"

namespace milkink {
namespace {

using testing::HasSubstr;

const Board kBoard;
const Lens kLens{900, {407, 294}, {-0.12, 0.08, 0.001, -0.0005, 0}};
constexpr ivec2 kSize(800, 600);

Sheet board_sheet(bool markers, const Board& board = kBoard) {
  return {draw_target(lay_out_target(board, markers), 2), 2};
}

Camera level_camera(double distance_mm) { return {kLens, {0, 0, distance_mm}, camera_orientation(0, 0, 0)}; }

dvec2 true_pixel(const Sheet& sheet, const Camera& camera, dvec2 board_mm, const Board& board = kBoard) {
  return project(camera,
                 sheet.centre + sheet.axes * dvec3(board_mm - dvec2(board.corners + 1) * board.square_mm / 2.0, 0));
}

class Boards : public testing::Test {
 protected:
  void shoot(const Sheet& sheet, const Camera& camera) {
    files_.push_back(scratch_ / fmt::format("{}.png", files_.size()));
    write_image(files_.back(), photograph_sheet(sheet, camera, kSize, files_.size()));
  }

  void shoot_turning(Sheet sheet, const Camera& camera, const std::vector<double>& angles_deg) {
    const dvec3 centre = sheet.centre;
    const dmat3 axes = sheet.axes;
    for (const double angle : angles_deg) {
      sheet.centre = turn_about_axis(radians(angle)) * centre;
      sheet.axes = turn_about_axis(radians(angle)) * axes;
      shoot(sheet, camera);
    }
  }

  void shoot_for_lens(bool markers, double tilt) {
    Sheet sheet = board_sheet(markers);
    for (int i = 0; i < 8; ++i) {
      const dvec2 way(std::cos(kTurn * i / 8), std::sin(kTurn * i / 8));
      sheet.axes = camera_orientation(tilt * way.x, tilt * way.y, 0.1 * (i % 3 - 1));
      sheet.centre = dvec3(way * dvec2(70, 45), -10 * (i % 2));
      shoot(sheet, level_camera(520));
    }
  }

  BoardViews views() const { return find_boards(files_, kBoard, 3); }

  Scratch scratch_;
  std::vector<fs::path> files_;
};

class EitherBoard : public Boards, public testing::WithParamInterface<bool> {};
INSTANTIATE_TEST_SUITE_P(Markers, EitherBoard, testing::Bool());

TEST_P(EitherBoard, GivesTheLens) {
  shoot_for_lens(GetParam(), 0.5);
  const LensFit fit = fit_lens(views());
  EXPECT_EQ(fit.used.size(), 8);
  EXPECT_LT(fit.calibration.rms_px, 0.1);
  const Lens& lens = fit.calibration.lens;
  EXPECT_NEAR(lens.focal_px, kLens.focal_px, 1.5);
  EXPECT_LT(glm::distance(lens.centre_px, kLens.centre_px), 1.5);
  EXPECT_NEAR(lens.distortion[0], kLens.distortion[0], 0.01);
}

TEST_P(EitherBoard, GivesTheAxisAcrossAGap) {
  Sheet sheet = board_sheet(GetParam());
  sheet.centre = {12, 0, -20};
  sheet.axes = camera_orientation(0.15, 0, 0.05);
  const Camera camera{kLens, {0, 80, 520}, camera_orientation(radians(9.0), radians(-2.0), radians(1.5))};
  shoot_turning(sheet, camera, {40, 0, -40, -80, -120, -160, -200, -240, -280, -320, -360});
  const AxisFit fit = fit_axis(views(), kLens);
  const AxisCalibration& axis = fit.calibration;
  EXPECT_NEAR(axis.distance_mm, 520, 0.3);
  EXPECT_NEAR(axis.pitch_deg, 9, 0.03);
  EXPECT_NEAR(axis.yaw_deg, -2, 0.03);
  EXPECT_NEAR(axis.roll_deg, 1.5, 0.03);
  EXPECT_NEAR(fit.step_deg.value_or(0), -40, 0.01);
}

TEST_P(EitherBoard, GivesTheAxisLyingDownAndTurnedByHand) {
  Sheet sheet = board_sheet(GetParam());
  sheet.axes = camera_orientation(kPi / 2, 0, 0);
  const Camera camera{kLens, {0, 400, 330}, camera_orientation(radians(51.0), 0, 0)};
  shoot_turning(sheet, camera, {0, 50, 115, 170, 220, 290});
  const AxisFit fit = fit_axis(views(), kLens);
  EXPECT_NEAR(fit.calibration.distance_mm, 330, 0.3);
  EXPECT_NEAR(fit.calibration.pitch_deg, 51, 0.03);
  EXPECT_NEAR(fit.angles_deg.back(), 290, 0.03);
  EXPECT_FALSE(fit.step_deg);
}

TEST_F(Boards, RefuseALensFromUntiltedViews) {
  shoot_for_lens(true, 0);
  EXPECT_THAT(error_of([&] { fit_lens(views()); }), HasSubstr("do not fix the focal length"));
}

TEST_F(Boards, RejectAViewAtAnotherZoom) {
  shoot_for_lens(true, 0.5);
  Sheet sheet = board_sheet(true);
  sheet.axes = camera_orientation(0.4, 0.4, 0);
  Camera zoomed = level_camera(700);
  zoomed.lens.focal_px *= 1.5;
  shoot(sheet, zoomed);
  const LensFit fit = fit_lens(views());
  EXPECT_EQ(fit.rejected, std::vector{files_.back()});
  EXPECT_NEAR(fit.calibration.lens.focal_px, kLens.focal_px, 1.5);
}

TEST_F(Boards, RefuseAnAxisThatHardlyTurnsOrSlips) {
  Sheet sheet = board_sheet(true);
  shoot_turning(sheet, level_camera(500), {0, 4, 8});
  EXPECT_THAT(error_of([&] { fit_axis(views(), kLens); }), HasSubstr("turns by less than"));
  sheet.centre.y += 4;
  shoot_turning(sheet, level_camera(500), {20, 30, 40});
  EXPECT_THAT(error_of([&] { fit_axis(views(), kLens); }), HasSubstr("does not turn about one axis"));
}

TEST(Charuco, ALargePhotographGivesFullSizePositions) {
  const Scratch scratch;
  const Target target = lay_out_target({{24, 4}, 20}, true);
  write_image(scratch / "a.jpg", draw_target(target, 9.7));
  const BoardViews views = find_boards({scratch / "a.jpg"}, {{24, 4}, 20}, 1);
  ASSERT_GT(views.size_px.x, 5000);
  ASSERT_EQ(views.found[0].corners.size(), 96);
  for (const BoardCorner& corner : views.found[0].corners) {
    EXPECT_LT(glm::distance(corner.seen_px, (target.board_at_mm + corner.board_mm) * 9.7), 0.4);
  }
}

TEST(Charuco, CornersOfAPartlySeenBoardHaveNoHalfPixelBias) {
  Sheet sheet = board_sheet(true);
  sheet.centre = {110, 30, 0};
  sheet.axes = camera_orientation(0.2, -0.3, 2.5);
  const Camera camera = level_camera(350);
  const BoardView view = find_board(photograph_sheet(sheet, camera, kSize), kBoard);
  ASSERT_GT(view.corners.size(), 15);
  EXPECT_LT(view.corners.size(), 54);
  for (const BoardCorner& corner : view.corners) {
    EXPECT_LT(glm::distance(corner.seen_px, true_pixel(sheet, camera, corner.board_mm)), 0.2);
  }
}

TEST(Charuco, AWrongSizeFindsNothing) {
  const Image image = photograph_sheet(board_sheet(true), level_camera(400), kSize);
  for (const ivec2 corners : {ivec2(10, 7), ivec2(8, 7), ivec2(11, 6)}) {
    EXPECT_THAT(find_board(image, {corners}).corners, testing::IsEmpty()) << corners.x;
  }
}

TEST(Charuco, ReadsOpenCVsOwnBoards) {
  for (const ivec2 squares : {ivec2(7, 5), ivec2(8, 6), ivec2(5, 6)}) {
    const auto dictionary = cv::aruco::getPredefinedDictionary(cv::aruco::DICT_5X5_100);
    cv::Mat1b drawn;
    cv::aruco::CharucoBoard::create(squares.x, squares.y, 1, 0.7F, dictionary)
        ->draw({squares.x * 80 + 80, squares.y * 80 + 80}, drawn, 40);
    Image image(drawn.cols, drawn.rows);
    std::transform(drawn.begin(), drawn.end(), image.pixels.begin(), [](float value) { return vec3(value / 255); });
    const BoardView view = find_board(image, {squares - 1, 80});
    EXPECT_TRUE(view.marked);
    EXPECT_EQ(view.corners.size(), (squares.x - 1) * (squares.y - 1));
    for (const BoardCorner& corner : view.corners)
      EXPECT_LT(glm::distance(corner.seen_px, corner.board_mm + 40.0), 0.1);
  }
}

}  // namespace
}  // namespace milkink
