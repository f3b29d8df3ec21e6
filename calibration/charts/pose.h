#pragma once

#include <opencv2/calib3d.hpp>

#include "calibration/charts/board.h"
#include "calibration/charts/picture.h"
#include "core/optics/camera.h"

namespace milkink {

/// Takes a point of the board to the camera's right, down and forward, in millimetres.
struct BoardPose {
  dmat3 rotation{1};
  dvec3 origin{0};
};

/// The corners on the board, and in OpenCV's pixels.
std::pair<std::vector<cv::Point3f>, std::vector<cv::Point2f>> opencv_points(const std::vector<BoardCorner>& corners);

/// The rotation about `vector` by its length.
dmat3 rotation_about(dvec3 vector);

BoardPose find_pose(const BoardView& view, const Lens& lens);

std::vector<Miss> misses_of(const BoardView& view, const Lens& lens, const BoardPose& pose);

}  // namespace milkink
