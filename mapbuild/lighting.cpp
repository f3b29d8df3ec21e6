#include "mapbuild/lighting.h"

#include <opencv2/imgproc.hpp>

#include "core/base/parallel.h"
#include "core/image/opencv.h"

namespace milkink {
namespace {

constexpr int kRows = 240;
constexpr float kLeastHighlight = 0.06F;  // less than this is what the pattern leaves in the mean

cv::Mat1f mean_front(const RigFit& fit, int pass, const Profile& layer) {
  const std::vector<Pose>& poses = fit.rig.passes[pass].poses;
  const Layout layout =
      make_layout(fit.rig.wall, layer, static_cast<int>(std::lround(kTurn / Lighting::kColumnAngle)), kRows);
  const Rect texels{-Lighting::kHalfColumns, 0, 2 * Lighting::kHalfColumns + 1, kRows};
  cv::Mat3f sum = cv::Mat3f::zeros(texels.height, texels.width);
  const std::vector<dvec2> gaps = gaps_to_neighbours(poses);
  double total = 0;
  parallel_in_order(static_cast<int>(poses.size()), [&](int key) -> std::function<void()> {
    Layout turned = layout;
    turned.first_angle = -poses[key].angle;
    return [&, key, strip = strip_light(fit.survey, fit.rig, pass, key, turned, texels)] {
      cv::scaleAdd(as_mat(strip), gaps[key].x + gaps[key].y, sum, sum);
      total += gaps[key].x + gaps[key].y;
    };
  });
  cv::Mat1f mean;
  cv::transform(sum, mean, cv::Matx13f::all(static_cast<float>(1 / (3 * total))));
  // The frames are a step apart, so the pattern leaves a ripple that is a step long.
  const double step = std::min(kTurn / static_cast<double>(poses.size()), radians(16.0)) / Lighting::kColumnAngle;
  cv::Mat1f box(1, 2 * static_cast<int>(step / 2) + 3);
  for (int i = 0; i < box.cols; ++i)
    box(i) = static_cast<float>(std::clamp(step / 2 + 0.5 - std::abs(i - (box.cols - 1) / 2.0), 0.0, 1.0) / step);
  cv::sepFilter2D(mean, mean, -1, box, cv::Matx31f(0.25F, 0.5F, 0.25F));
  return mean;
}

/// The cubic that follows a row's light from below, and so passes under its highlights.
void fit_shading(const float* row, float* fitted, int count) {
  const auto powers = [&](int i) {
    const double x = 2.0 * i / (count - 1) - 1;
    return cv::Vec4d(1, x, x * x, x * x * x);
  };
  const double level = median(std::vector<double>(row, row + count)) + 1e-9;
  std::fill_n(fitted, count, static_cast<float>(level));
  for (const double tolerance : {1.0, 0.3, 0.1, 0.05, 0.05}) {
    cv::Matx44d normal = cv::Matx44d::eye() * 1e-9;
    cv::Vec4d right;
    for (int i = 0; i < count; ++i) {
      const double weight = 1 / square(1 + square(std::max(row[i] - fitted[i], 0.0F) / (tolerance * level)));
      normal += weight * powers(i) * powers(i).t();
      right += weight * row[i] * powers(i);
    }
    const cv::Vec4d cubic = normal.solve(right, cv::DECOMP_CHOLESKY);
    for (int i = 0; i < count; ++i) fitted[i] = static_cast<float>(std::max(cubic.dot(powers(i)), 0.0));
  }
}

}  // namespace

Lighting measure_lighting(const RigFit& fit, int pass, const Profile& layer) {
  const cv::Mat1f mean = mean_front(fit, pass, layer);
  cv::Mat1f smooth(mean.size()), around;
  parallel_for(mean.rows, [&](int y) { fit_shading(mean[y], smooth[y], mean.cols); });
  // Bright rows know their shading best, and a blur lets them lend it to dark ones.
  cv::GaussianBlur(smooth, around, {1, 13}, 0, 2);
  const auto usual = static_cast<float>(cv::mean(smooth)[0]) + 1e-12F;

  Lighting lighting{Plane(mean.cols, mean.rows), Plane(mean.cols, mean.rows)};
  for (int y = 0; y < mean.rows; ++y) {
    for (int x = 0; x < mean.cols; ++x) {
      const float floor = 0.01F * usual;
      lighting.shading(x, y) =
          std::clamp((around(y, x) + floor) / (around(y, Lighting::kHalfColumns) + floor), 0.02F, 8.0F);
      lighting.highlight(x, y) =
          std::max((mean(y, x) - smooth(y, x)) / (smooth(y, x) + 0.3F * usual) - kLeastHighlight, 0.0F);
    }
  }
  cv::dilate(as_mat(lighting.highlight), as_mat(lighting.highlight), cv::Mat::ones(3, 3, CV_8U));
  return lighting;
}

}  // namespace milkink
