#include "calibration/charts/axis.h"

#include <glm/matrix.hpp>

#include "calibration/charts/pose.h"
#include "calibration/least_squares.h"

namespace milkink {
namespace {

constexpr double kLeastSweepDeg = 20;

/// A camera at height 0, and the board's place in the world when the table's angle is 0.
struct Rig {
  double distance_mm = 0, pitch = 0, yaw = 0, roll = 0;
  BoardPose board;
};

Camera camera_of(const Rig& rig, const Lens& lens) {
  return {lens, {0, 0, rig.distance_mm}, camera_orientation(rig.pitch, rig.yaw, rig.roll)};
}

BoardPose pose_at(const Rig& rig, double angle) {
  const Camera camera = camera_of(rig, {});
  const dmat3 camera_from_world = glm::transpose(camera.world_from_camera), turn = turn_about_axis(angle);
  return {camera_from_world * turn * rig.board.rotation, camera_from_world * (turn * rig.board.origin - camera.eye)};
}

/// A plain board looks the same upside down, and a square one on its side too. Of those readings, this picks the one
/// that has turned least since the view before.
void label_like(const dmat3& before, const Board& board, const Lens& lens, BoardView& view) {
  const dmat3 change = glm::transpose(find_pose(view, lens).rotation) * before;
  const double spin = std::atan2(change[0].y - change[1].x, change[0].x + change[1].y);
  const double symmetry = board.corners.x == board.corners.y ? kPi / 2 : kPi;
  const dmat3 back = rotation_about({0, 0, -symmetry * std::round(spin / symmetry)});
  const dvec2 middle = dvec2(board.corners + 1) * board.square_mm / 2.0;
  for (BoardCorner& corner : view.corners) corner.board_mm = middle + dvec2(back * dvec3(corner.board_mm - middle, 0));
}

/// The axis is the one direction, and its points are the only points, that stay still for both camera and board.
Rig first_guess(const std::vector<BoardPose>& poses) {
  const auto count = static_cast<double>(poses.size());
  BoardPose mean{dmat3(0)};
  for (const BoardPose& pose : poses) {
    mean.rotation += pose.rotation / count;
    mean.origin += pose.origin / count;
  }
  dmat3 spread(0);
  dvec3 pull(0);
  for (const BoardPose& pose : poses) {
    const dmat3 change = pose.rotation - mean.rotation;
    spread += glm::transpose(change) * change;
    pull -= (pose.origin - mean.origin) * change;
  }
  cv::Matx31d strengths;
  cv::Matx33d directions;
  cv::eigen(cv::Matx33d(&spread[0].x), strengths, directions);
  const auto direction = [&](int i) { return dvec3(directions(i, 0), directions(i, 1), directions(i, 2)); };
  dvec3 still(0);
  for (int i = 0; i < 2; ++i) still += direction(i) * glm::dot(direction(i), pull) / std::max(strengths(i), 1e-12);

  dvec3 up = glm::normalize(mean.rotation * direction(2));
  if (up.y > 0) up = -up;
  const dvec3 on_axis = mean.origin + mean.rotation * still, nearest = on_axis - up * glm::dot(up, on_axis);
  const dvec3 back = -glm::normalize(nearest);
  const dmat3 world_from_camera = glm::transpose(dmat3(glm::cross(up, back), up, back));
  const dvec3 right = world_from_camera[0], forward = world_from_camera[2];
  Rig rig{glm::length(nearest), std::asin(-forward.y), std::atan2(forward.x, -forward.z)};
  const dmat3 level = camera_orientation(rig.pitch, rig.yaw, 0);
  rig.roll = std::atan2(-glm::dot(right, level[1]), glm::dot(right, level[0]));
  rig.board = {world_from_camera * poses[0].rotation, world_from_camera * (poses[0].origin - nearest)};
  return rig;
}

double angle_of(const Rig& rig, const BoardPose& pose) {
  const dmat3 turn = camera_of(rig, {}).world_from_camera * pose.rotation * glm::transpose(rig.board.rotation);
  return std::atan2(turn[2].x - turn[0].z, turn[0].x + turn[2].z);
}

/// Newton's method on the table's angle in one view.
double best_angle(const Rig& rig, const BoardView& view, const Lens& lens, double angle) {
  constexpr double kNudge = 1e-6;
  for (int round = 0; round < 3; ++round) {
    const auto here = misses_of(view, lens, pose_at(rig, angle)),
               on = misses_of(view, lens, pose_at(rig, angle + kNudge));
    double pull = 0, stiffness = 1e-9;
    for (size_t i = 0; i < here.size(); ++i) {
      const dvec2 slope = (on[i].fitted_px - here[i].fitted_px) / kNudge;
      pull += glm::dot(slope, here[i].seen_px - here[i].fitted_px);
      stiffness += glm::dot(slope, slope);
    }
    angle += pull / stiffness;
  }
  return angle;
}

/// The misses of every view, each at its best angle. The first view's angle stays 0.
std::vector<Miss> settle(const Rig& rig, const std::vector<BoardView>& views, const Lens& lens, Numbers& angles) {
  std::vector<Miss> misses;
  for (size_t i = 0; i < views.size(); ++i) {
    if (i > 0) angles[i] = best_angle(rig, views[i], lens, angles[i]);
    const auto more = misses_of(views[i], lens, pose_at(rig, angles[i]));
    misses.insert(misses.end(), more.begin(), more.end());
  }
  return misses;
}

Rig refine(const Rig& guess, const std::vector<BoardView>& views, const Lens& lens, const Numbers& angles) {
  const auto moved = [&](const Numbers& by) {
    return Rig{guess.distance_mm * (1 + by[0]),
               guess.pitch + by[1],
               guess.yaw + by[2],
               guess.roll + by[3],
               {rotation_about({by[4], by[5], by[6]}) * guess.board.rotation,
                guess.board.origin + guess.distance_mm * dvec3(by[7], by[8], by[9])}};
  };
  return moved(least_squares(Numbers(10), 1e-5, [&](const Numbers& by) {
    Numbers settled = angles, residuals;
    for (const Miss& miss : settle(moved(by), views, lens, settled)) {
      residuals.insert(residuals.end(), {miss.fitted_px.x - miss.seen_px.x, miss.fitted_px.y - miss.seen_px.y});
    }
    return residuals;
  }));
}

/// Fits even steps to the angles, across photographs in which the board faced away.
void measure_step(const std::vector<BoardView>& views, const Numbers& angles, AxisFit& fit) {
  Numbers steps;
  for (size_t i = 1; i < views.size(); ++i) {
    steps.push_back(wrap_angle(angles[i] - angles[i - 1]) / (views[i].index - views[i - 1].index));
  }
  const double rough = median(steps);
  fit.angles_deg = {0};
  for (size_t i = 1; i < views.size(); ++i) {
    const double expected = rough * (views[i].index - views[i - 1].index);
    fit.angles_deg.push_back(fit.angles_deg.back() +
                             degrees(expected + wrap_angle(angles[i] - angles[i - 1] - expected)));
  }
  cv::Mat1d design(static_cast<int>(views.size()), 2, 1.0), line;
  for (int i = 0; i < design.rows; ++i) design(i, 1) = views[i].index;
  cv::solve(design, cv::Mat(fit.angles_deg), line, cv::DECOMP_SVD);
  fit.step_scatter_deg = cv::norm(design * line, cv::Mat(fit.angles_deg)) / std::sqrt(design.rows - 2);
  // A table turned by hand is less even than this.
  if (fit.step_scatter_deg < std::min(0.1, 0.1 * std::abs(line(1)))) fit.step_deg = line(1);
}

std::vector<dvec2> axis_in_picture(const Rig& rig, const Lens& lens, ivec2 size) {
  const double half_view = std::atan(size.y / 2.0 / lens.focal_px);
  std::vector<dvec2> line;
  for (int i = -20; i <= 20; ++i) {
    const double down = std::clamp(rig.pitch + half_view * i / 20, -1.5, 1.5);
    line.push_back(project(camera_of(rig, lens), {0, -rig.distance_mm * std::tan(down), 0}));
  }
  return line;
}

}  // namespace

AxisFit fit_axis(const BoardViews& views, const Lens& lens) {
  const fs::path folder = fs::absolute(views.found[0].photograph).parent_path();
  std::vector<BoardView> labelled = views.found;
  std::vector<BoardPose> poses;
  Numbers alone_px, angles;
  for (BoardView& view : labelled) {
    if (!poses.empty() && !view.marked) label_like(poses.back().rotation, views.board, lens, view);
    poses.push_back(find_pose(view, lens));
    alone_px.push_back(rms_px(misses_of(view, lens, poses.back())));
  }
  const Rig guess = first_guess(poses);
  for (const BoardPose& pose : poses) angles.push_back(angle_of(guess, pose));
  const auto [least, most] = std::minmax_element(angles.begin(), angles.end());
  if (!(degrees(*most - *least) >= kLeastSweepDeg)) {
    throw Error(
        "{}: the board turns by less than {} degrees, which does not fix the axis. Turn the table through 60 "
        "or more.",
        folder, kLeastSweepDeg);
  }

  const Rig rig = refine(guess, labelled, lens, angles);
  const std::vector<Miss> misses = settle(rig, labelled, lens, angles);
  AxisFit fit;
  fit.calibration = {.distance_mm = rig.distance_mm,
                     .pitch_deg = degrees(rig.pitch),
                     .yaw_deg = degrees(rig.yaw),
                     .roll_deg = degrees(rig.roll),
                     .rms_px = rms_px(misses)};
  if (!(fit.calibration.rms_px < 3 * median(alone_px) + lens.focal_px / 4000)) {
    throw Error(
        "{}: the board does not turn about one axis (corners miss by {:.1f} px). Fix the board to the table, "
        "keep the camera still, and use the zoom and focus of the lens calibration.",
        folder, fit.calibration.rms_px);
  }
  measure_step(labelled, angles, fit);
  fit.picture =
      draw_misses(labelled[labelled.size() / 2].photograph, misses, axis_in_picture(rig, lens, views.size_px));
  return fit;
}

}  // namespace milkink
