#include "calibration/charts/board.h"

#include <map>
#include <opencv2/aruco.hpp>
#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

#include "calibration/charts/photographs.h"
#include "calibration/charts/picture.h"
#include "core/base/parallel.h"
#include "core/base/progress.h"
#include "core/image/opencv.h"
#include "core/image/read.h"
#include "core/image/resize.h"

namespace milkink {
namespace {

using Points = std::vector<cv::Point2f>;

/// At the second size corners are found to a hundred-thousandth of the frame, which is finer than a board is true.
constexpr int kSearchPixels = 2000, kMeasurePixels = 2500;
/// How far distortion may move a marker from where a flat view would have it, in squares.
constexpr double kMostDrift = 0.45;
constexpr size_t kLeastMarkers = 6, kLeastCorners = 8;

/// A corner as the search found it, in OpenCV's pixels of the reduced picture.
struct RoughCorner {
  ivec2 index;
  cv::Point2f at;
  double clear_px;  // nothing else lies within this distance along either side
};

cv::Point2f transformed(const cv::Mat& homography, cv::Point2f point) {
  Points out;
  cv::perspectiveTransform(Points{point}, out, homography);
  return out[0];
}

double shortest_side(const Points& quad) {
  double side = HUGE_VAL;
  for (size_t i = 0; i < quad.size(); ++i) side = std::min(side, cv::norm(quad[i] - quad[(i + 1) % quad.size()]));
  return side;
}

std::vector<RoughCorner> find_plain(const cv::Mat& grey, const Board& board) {
  const int columns = board.corners.x, rows = board.corners.y;
  Points points;
  if (!cv::findChessboardCorners(grey, {columns, rows}, points,
                                 cv::CALIB_CB_ADAPTIVE_THRESH | cv::CALIB_CB_FAST_CHECK) &&
      !cv::findChessboardCornersSB(grey, {columns, rows}, points)) {
    return {};
  }
  const bool mirrored = (points[1] - points[0]).cross(points[columns] - points[0]) < 0;
  std::vector<RoughCorner> corners;
  for (int y = 0; y < rows; ++y) {
    for (int x = 0; x < columns; ++x) {
      const int cell = std::min(y, rows - 2) * columns + std::min(x, columns - 2);
      const Points quad = {points[cell], points[cell + 1], points[cell + columns + 1], points[cell + columns]};
      // The outermost squares of a board are often cut short.
      corners.push_back({{mirrored ? columns - 1 - x : x, y}, points[y * columns + x], 0.3 * shortest_side(quad)});
    }
  }
  return corners;
}

/// Markers' outlines by the column and row of their squares.
using Markers = std::map<std::pair<int, int>, Points>;

/// The markers that lie where the board would have them, and the share of a square's side that a marker takes.
std::pair<Markers, float> keep_consistent(const Markers& markers) {
  Points seen, expected;
  for (const auto& [square, quad] : markers) {
    seen.push_back((quad[0] + quad[1] + quad[2] + quad[3]) / 4);
    expected.emplace_back(square.first, square.second);
  }
  if (seen.size() < kLeastMarkers) return {};
  const cv::Mat board_from_picture = cv::findHomography(seen, expected, cv::RANSAC, kMostDrift);
  if (board_from_picture.empty()) return {};
  Markers kept;
  float sides = 0;
  for (const auto& [square, quad] : markers) {
    const cv::Point2f first = transformed(board_from_picture, quad[0]), last = transformed(board_from_picture, quad[2]);
    const cv::Point2f diagonal = last - first, centre(cv::Point(square.first, square.second));
    if (cv::norm((first + last) / 2 - centre) > kMostDrift || std::min(diagonal.x, diagonal.y) < 0.3 ||
        std::abs(diagonal.x - diagonal.y) > 0.2) {
      continue;
    }
    kept[square] = quad;
    sides += (diagonal.x + diagonal.y) / 2;
  }
  // A wrong board size still places some rows well.
  if (kept.size() < kLeastMarkers || kept.size() * 4 < markers.size() * 3) return {};
  return {kept, sides / static_cast<float>(kept.size())};
}

/// Each corner that has both of its markers, placed by those two alone so that the lens hardly matters.
std::vector<RoughCorner> corners_between(const Markers& markers, float marker_side, const Board& board) {
  const Points outline = {{-1, -1}, {1, -1}, {1, 1}, {-1, 1}};
  std::vector<RoughCorner> corners;
  for (int y = 0; y < board.corners.y; ++y) {
    for (int x = 0; x < board.corners.x; ++x) {
      Points seen, around;
      double side_px = HUGE_VAL;
      for (int i = 0; i < 4; ++i) {
        const auto marker = markers.find({x + (outline[i].x > 0), y + (outline[i].y > 0)});
        if (marker == markers.end()) continue;
        seen.insert(seen.end(), marker->second.begin(), marker->second.end());
        for (const cv::Point2f point : outline) around.push_back(outline[i] + marker_side * point);
        side_px = std::min(side_px, shortest_side(marker->second) / marker_side);
      }
      const cv::Mat homography = seen.size() == 8 ? cv::findHomography(around, seen) : cv::Mat();
      if (!homography.empty())
        corners.push_back({{x, y}, transformed(homography, {}), 0.4 * (1 - marker_side) * side_px});
    }
  }
  return corners;
}

std::vector<RoughCorner> find_charuco(const cv::Mat& grey, const Board& board) {
  for (const auto dictionary : {cv::aruco::DICT_4X4_1000, cv::aruco::DICT_5X5_1000, cv::aruco::DICT_6X6_1000}) {
    std::vector<Points> quads;
    std::vector<int> ids;
    cv::aruco::detectMarkers(grey, cv::aruco::getPredefinedDictionary(dictionary), quads, ids);
    std::vector<RoughCorner> best;
    // With an even number of rows, OpenCV has printed boards both ways.
    for (const bool first_is_black : {true, false}) {
      Markers markers;
      for (size_t i = 0; i < ids.size(); ++i) {
        const ivec2 square = marker_square(board, ids[i], first_is_black);
        if (square.y <= board.corners.y) markers[{square.x, square.y}] = quads[i];
      }
      const auto [kept, side] = keep_consistent(markers);
      auto corners = corners_between(kept, side, board);
      if (corners.size() > best.size()) best = std::move(corners);
    }
    if (best.size() >= kLeastCorners) return best;
  }
  return {};
}

/// Whether the corners fix a pose: those of one row or one column do not.
bool spans_an_area(const std::vector<BoardCorner>& corners, const Board& board) {
  if (corners.size() < kLeastCorners) return false;
  Points points, hull;
  for (const BoardCorner& corner : corners) points.emplace_back(corner.board_mm.x, corner.board_mm.y);
  cv::convexHull(points, hull);
  return cv::contourArea(hull) > 2.5 * square(board.square_mm);
}

}  // namespace

ivec2 marker_square(const Board& board, int id, bool first_is_black) {
  // Any two rows hold as many markers as a row has squares.
  const int columns = board.corners.x + 1, in_first_row = (columns + (first_is_black ? 0 : 1)) / 2;
  const int place = id % columns, row = id / columns * 2;
  if (place < in_first_row) return {2 * place + (first_is_black ? 1 : 0), row};
  return {2 * (place - in_first_row) + (first_is_black ? 0 : 1), row + 1};
}

BoardView find_board(const Image& photograph, const Board& board) {
  cv::Mat grey, full;
  cv::cvtColor(exposed_for_display(shrink_to(photograph, kSearchPixels)), grey, cv::COLOR_RGB2GRAY);
  std::vector<RoughCorner> rough = find_charuco(grey, board);
  const bool marked = !rough.empty();
  if (!marked) rough = find_plain(grey, board);

  cv::cvtColor(as_mat(photograph), full, cv::COLOR_RGB2GRAY);
  cv::GaussianBlur(full, full, {}, 0.7);
  full *= 255 / std::max(cv::mean(full)[0], 1e-9);  // cornerSubPix gives up on small gradients
  const dvec2 scale = dvec2(photograph.size()) / dvec2(grey.cols, grey.rows);
  std::vector<BoardCorner> corners;
  for (const RoughCorner& corner : rough) {
    const dvec2 start = (dvec2(corner.at.x, corner.at.y) + 0.5) * scale - 0.5;
    const int reach = std::max(2, static_cast<int>(corner.clear_px * scale.x));
    if (std::min({start.x, start.y, full.cols - start.x, full.rows - start.y}) < reach + 3) continue;
    Points point = {cv::Point2d(start.x, start.y)};
    cv::cornerSubPix(full, point, {reach, reach}, {-1, -1},
                     {cv::TermCriteria::COUNT | cv::TermCriteria::EPS, 40, 1e-3});
    corners.push_back({dvec2(corner.index + 1) * board.square_mm, dvec2(point[0].x, point[0].y) + 0.5});
  }
  return spans_an_area(corners, board) ? BoardView{corners, marked} : BoardView();
}

BoardViews find_boards(const std::vector<fs::path>& photographs, const Board& board, int least) {
  BoardViews views{.board = board, .size_px = common_size(photographs)};
  const int count = static_cast<int>(photographs.size());
  Progress progress("Finding the board", count, "photographs");
  parallel_in_order(count, [&](int i) -> std::function<void()> {
    const Crop crop = read_reduced(photographs[i], kMeasurePixels);
    BoardView view = find_board(crop.pixels, board);
    const double reduction = static_cast<double>(crop.region.width) / crop.pixels.width;
    for (BoardCorner& corner : view.corners)
      corner.seen_px = dvec2(crop.region.x, crop.region.y) + reduction * corner.seen_px;
    view.photograph = photographs[i];
    view.index = i;
    return [&, view] {
      if (view.corners.empty()) {
        views.missed.push_back(view.photograph);
      } else {
        views.found.push_back(view);
      }
      progress.advance();
    };
  });
  if (std::ssize(views.found) < least) {
    throw Error(
        "{}: a board of {}x{} corners shows in {} of {} photographs, and at least {} are needed. --board counts the "
        "inner corners, one fewer than the squares each way. Keep the board sharp, and a plain one whole.",
        fs::absolute(photographs[0]).parent_path(), board.corners.x, board.corners.y, views.found.size(), count, least);
  }
  return views;
}

}  // namespace milkink
