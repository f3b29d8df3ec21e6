#include "calibration/charts/pose.h"

#include <glm/gtc/quaternion.hpp>

namespace milkink {

std::pair<std::vector<cv::Point3f>, std::vector<cv::Point2f>> opencv_points(const std::vector<BoardCorner>& corners) {
  std::vector<cv::Point3f> board;
  std::vector<cv::Point2f> seen;
  for (const auto& [board_mm, seen_px] : corners) {
    board.emplace_back(board_mm.x, board_mm.y, 0);
    seen.emplace_back(seen_px.x - 0.5, seen_px.y - 0.5);
  }
  return {board, seen};
}

dmat3 rotation_about(dvec3 vector) {
  const double angle = glm::length(vector);
  return angle > 0 ? glm::mat3_cast(glm::angleAxis(angle, vector / angle)) : dmat3(1);
}

BoardPose find_pose(const BoardView& view, const Lens& lens) {
  const auto [board, seen] = opencv_points(view.corners);
  const cv::Matx33d matrix(lens.focal_px, 0, lens.centre_px.x - 0.5, 0, lens.focal_px, lens.centre_px.y - 0.5, 0, 0, 1);
  cv::Vec3d turn, origin;
  cv::solvePnP(board, seen, matrix, lens.distortion, turn, origin);
  return {rotation_about({turn[0], turn[1], turn[2]}), {origin[0], origin[1], origin[2]}};
}

std::vector<Miss> misses_of(const BoardView& view, const Lens& lens, const BoardPose& pose) {
  const Camera camera{.lens = lens};
  std::vector<Miss> misses;
  for (const auto& [board_mm, seen_px] : view.corners) {
    misses.push_back({seen_px, project(camera, pose.origin + pose.rotation * dvec3(board_mm, 0))});
  }
  return misses;
}

}  // namespace milkink
