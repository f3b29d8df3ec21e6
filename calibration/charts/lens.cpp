#include "calibration/charts/lens.h"

#include <opencv2/imgproc.hpp>

#include "calibration/charts/picture.h"
#include "calibration/charts/pose.h"
#include "calibration/least_squares.h"

namespace milkink {
namespace {

/// The solver's time grows with the cube of the views, and more than this add nothing.
constexpr size_t kMostViews = 40;
constexpr double kLeastTiltDeg = 8;

struct Solution {
  Lens lens;
  Numbers sigmas;  // fx, fy, cx, cy, then as `distortion`
};

Solution solve(const std::vector<BoardView>& views, ivec2 size, int flags) {
  std::vector<std::vector<cv::Point3f>> board;
  std::vector<std::vector<cv::Point2f>> seen;
  const size_t count = std::min(views.size(), kMostViews);
  for (size_t i = 0; i < count; ++i) {
    const auto points = opencv_points(views[i * views.size() / count].corners);
    board.push_back(points.first);
    seen.push_back(points.second);
  }
  cv::Mat matrix = cv::Mat::eye(3, 3, CV_64F), k, sigmas;
  cv::calibrateCamera(board, seen, {size.x, size.y}, matrix, k, cv::noArray(), cv::noArray(), sigmas, cv::noArray(),
                      cv::noArray(), flags | cv::CALIB_FIX_ASPECT_RATIO | cv::CALIB_USE_LU,
                      {cv::TermCriteria::COUNT | cv::TermCriteria::EPS, 60, 1e-9});
  Solution solution{.sigmas = sigmas};
  solution.lens.focal_px = matrix.at<double>(1, 1);
  solution.lens.centre_px = dvec2(matrix.at<double>(0, 2), matrix.at<double>(1, 2)) + 0.5;
  std::copy_n(k.begin<double>(), solution.lens.distortion.size(), solution.lens.distortion.begin());
  return solution;
}

/// Whether the distortion can be undone out to the frame's corners, where there may have been no board.
bool holds_to_the_corners(const Lens& lens, ivec2 size) {
  const Camera camera{.lens = lens};
  const std::array corners = {dvec2(0), dvec2(size.x, 0), dvec2(0, size.y), dvec2(size)};
  return std::all_of(corners.begin(), corners.end(), [&](dvec2 pixel) {
    return glm::distance(project(camera, ray_through(camera, pixel)), pixel) < 0.01;
  });
}

/// A high radial term that the corners do not demand swings wildly beyond them, so it is left at 0.
Solution solve_simplest(const std::vector<BoardView>& views, ivec2 size) {
  int flags = 0;
  for (const auto& [term, fix] : {std::pair{4, cv::CALIB_FIX_K3}, std::pair{1, cv::CALIB_FIX_K2}}) {
    Solution solution = solve(views, size, flags);
    const bool needed = std::abs(solution.lens.distortion[term]) > 3 * solution.sigmas[4 + term];
    if (needed && holds_to_the_corners(solution.lens, size)) return solution;
    flags |= fix;
  }
  return solve(views, size, flags);
}

Numbers rms_of_each(const std::vector<BoardView>& views, const Lens& lens) {
  Numbers values;
  for (const BoardView& view : views) values.push_back(rms_px(misses_of(view, lens, find_pose(view, lens))));
  return values;
}

/// The widest angle between the first view's board and another's.
double tilt_deg(const std::vector<BoardView>& views, const Lens& lens) {
  const dvec3 first = find_pose(views[0], lens).rotation[2];
  double cosine = 1;
  for (const BoardView& view : views) cosine = std::min(cosine, glm::dot(first, find_pose(view, lens).rotation[2]));
  return degrees(std::acos(cosine));
}

double coverage_of(const std::vector<Miss>& misses, ivec2 size) {
  std::vector<cv::Point2f> points, hull;
  for (const Miss& miss : misses) points.emplace_back(miss.seen_px.x, miss.seen_px.y);
  cv::convexHull(points, hull);
  return cv::contourArea(hull) / size.x / size.y;
}

}  // namespace

LensFit fit_lens(const BoardViews& views) {
  const ivec2 size = views.size_px;
  const fs::path folder = fs::absolute(views.found[0].photograph).parent_path();
  // A pixel of a large photograph is finer than a printed board is flat.
  const double fine_px = std::max(size.x, size.y) / 2000.0;
  LensFit fit;
  std::vector<BoardView> kept = views.found;
  Solution solution = solve_simplest(kept, size);
  while (true) {
    fit.view_rms_px = rms_of_each(kept, solution.lens);
    const auto worst = std::max_element(fit.view_rms_px.begin(), fit.view_rms_px.end());
    if (*worst <= std::max(4 * median(fit.view_rms_px), fine_px) || kept.size() <= kLeastLensViews) break;
    const auto view = kept.begin() + (worst - fit.view_rms_px.begin());
    fit.rejected.push_back(view->photograph);
    kept.erase(view);
    solution = solve_simplest(kept, size);
  }

  std::vector<Miss> misses;
  for (const BoardView& view : kept) {
    const auto more = misses_of(view, solution.lens, find_pose(view, solution.lens));
    misses.insert(misses.end(), more.begin(), more.end());
    fit.used.push_back(view.photograph);
  }
  fit.calibration = {solution.lens, size, rms_px(misses)};
  fit.focal_sigma_px = solution.sigmas[1];
  if (!(fit.calibration.rms_px < std::max(1.5, 3 * fine_px))) {
    throw Error(
        "{}: no lens fits these photographs (corners miss by {:.1f} px). Keep the board flat, and the zoom and "
        "the focus fixed.",
        folder, fit.calibration.rms_px);
  }
  if (!(fit.focal_sigma_px < 0.02 * solution.lens.focal_px) || tilt_deg(kept, solution.lens) < kLeastTiltDeg) {
    throw Error(
        "{}: these photographs do not fix the focal length. Add some with the board filling the frame and "
        "tilted by 20 to 45 degrees, in different directions.",
        folder);
  }
  if (!holds_to_the_corners(solution.lens, size)) {
    throw Error(
        "{}: the fitted distortion does not hold out to the frame's corners. Add photographs with the board "
        "there. Fisheye lenses cannot be fitted.",
        folder);
  }
  fit.coverage = coverage_of(misses, size);
  fit.picture = draw_misses(kept[0].photograph, misses);
  return fit;
}

}  // namespace milkink
