#include "calibration/charts/flat.h"

#include <opencv2/imgproc.hpp>

#include "calibration/charts/photographs.h"
#include "calibration/charts/picture.h"
#include "core/base/progress.h"
#include "core/image/colour.h"
#include "core/image/opencv.h"
#include "core/image/read.h"
#include "core/image/resize.h"

namespace milkink {
namespace {

constexpr size_t kMostHotPixels = 20000;

/// Fine enough for the shadows of dust, and coarse enough to average the noise away.
ivec2 field_size(ivec2 frame) {
  const int cell = std::max(8, std::max(frame.x, frame.y) / 512);
  return glm::max(frame / cell, 1);
}

Rect whole(const Image& image) { return {0, 0, image.width, image.height}; }

double mean_level(const Image& image) {
  const cv::Scalar mean = cv::mean(as_mat(image));
  return (mean[0] + mean[1] + mean[2]) / 3;
}

/// The RMS over channels of each one's deviation from its mean, as it is or as a share of that mean.
double deviation(const Image& image, bool relative) {
  cv::Scalar mean, spread;
  cv::meanStdDev(as_mat(image), mean, spread);
  double sum = 0;
  for (int c = 0; c < 3; ++c) sum += square(relative ? spread[c] / mean[c] : spread[c]);
  return std::sqrt(sum / 3);
}

Image average(const std::vector<fs::path>& photographs,
              const std::function<void(const fs::path&, const Image&)>& check) {
  const ivec2 size = common_size(photographs);
  const auto count = static_cast<double>(photographs.size());
  Image mean(size.x, size.y);
  Progress progress("Averaging", count, "photographs");
  // One at a time, since each takes hundreds of megabytes.
  for (const fs::path& path : photographs) {
    const Image image = read_image(path);
    check(path, image);
    cv::scaleAdd(as_mat(image), 1 / count, as_mat(mean), as_mat(mean));
    progress.advance();
  }
  return mean;
}

void check_dark(const fs::path& path, const Image& image) {
  if (const double level = mean_level(image); !(level < 0.03)) {
    throw Error("{}: is not a dark frame (its level is {:.0f}% of white). Take it with the lens capped.", path,
                100 * level);
  }
}

void check_flat(const fs::path& path, const Image& image) {
  if (!(mean_level(image) > 0.03)) throw Error("{}: is too dark for a flat field. Expose it to a light grey.", path);
  const auto clipped =
      std::count_if(image.pixels.begin(), image.pixels.end(), [](vec3 v) { return max_channel(v) > 0.99F; });
  if (read_image_info(path).clips && clipped > std::ssize(image.pixels) / 200) {
    throw Error("{}: is clipped, which hides the fall-off. Expose it to a light grey.", path);
  }
}

/// The pixels that stand far above the level around them, the brightest first.
std::vector<HotPixel> find_hot_pixels(const Image& mean) {
  Image level = resize(mean, field_size(mean.size())), around(level.width, level.height);
  cv::medianBlur(as_mat(level), as_mat(around), 3);
  Image excess = mean;
  apply_calibration({.dark = DarkFrame{mean.size(), around}}, excess, whole(mean));
  // The mean size of the noise, which a few hot pixels hardly raise, is 0.8 of its deviation.
  const double noise = cv::norm(as_mat(excess), cv::NORM_L1) / (0.8 * 3 * mean.width * mean.height);
  const double threshold = std::max(7 * noise, 0.004);
  std::vector<HotPixel> hot;
  for (int y = 0; y < mean.height; ++y) {
    for (int x = 0; x < mean.width; ++x) {
      if (max_channel(excess(x, y)) > threshold) hot.push_back({{x, y}, excess(x, y)});
    }
  }
  std::stable_sort(hot.begin(), hot.end(),
                   [](const HotPixel& a, const HotPixel& b) { return max_channel(a.excess) > max_channel(b.excess); });
  hot.resize(std::min(hot.size(), kMostHotPixels));
  return hot;
}

vec3 centre_of(const Image& field) {
  const ivec2 size = glm::max(field.size() / 16, 1), corner = (field.size() - size) / 2;
  const cv::Scalar mean = cv::mean(as_mat(field)(cv::Rect(corner.x, corner.y, size.x, size.y)));
  return {mean[0], mean[1], mean[2]};
}

/// How far the field strays from a smooth one. Fall-off and a few specks of dust stay well under a picture's detail.
double detail_in(const Image& response) {
  cv::Mat smooth;
  cv::GaussianBlur(as_mat(response), smooth, {}, std::max(response.width, response.height) / 60.0);
  return cv::norm(as_mat(response), smooth) / std::sqrt(3.0 * response.width * response.height);
}

/// Relative to the centre, with the contrast raised.
cv::Mat stretched(const Image& image) {
  Image small = shrink_to(at_picture_size(image), kPicturePixels / 2);
  const vec3 centre = centre_of(small);
  for (vec3& pixel : small.pixels) pixel = glm::pow(glm::max(pixel / centre, 0.0F), vec3(4));
  return for_display(small, vec3(0.6F));
}

}  // namespace

DarkFit fit_dark(const std::vector<fs::path>& photographs) {
  Image mean = average(photographs, check_dark);
  DarkFit fit{.dark = {.size_px = mean.size(), .hot_pixels = find_hot_pixels(mean)}};
  for (const HotPixel& hot : fit.dark.hot_pixels) mean(hot.at.x, hot.at.y) -= hot.excess;
  fit.dark.level = resize(mean, field_size(mean.size()));
  fit.mean_level = mean_level(mean);
  apply_calibration({.dark = DarkFrame{mean.size(), fit.dark.level}}, mean, whole(mean));
  fit.residual = deviation(mean, false);

  const double gain = std::min(0.05 / std::max(fit.mean_level, 0.0), 1000.0);
  cv::Mat display = for_display(at_picture_size(fit.dark.level), vec3(static_cast<float>(gain)));
  for (const HotPixel& hot : fit.dark.hot_pixels) {
    cv::circle(display, cv::Point(hot.at.x, hot.at.y) * display.cols / mean.width, 4, {255, 170, 40}, 1, cv::LINE_AA);
  }
  fit.picture = with_caption(display, fmt::format("The dark frame, {:.0f} times brighter, with {} hot pixels ringed.",
                                                  gain, fit.dark.hot_pixels.size()));
  return fit;
}

FlatFit fit_flat(const std::vector<fs::path>& photographs, const std::optional<DarkFrame>& dark) {
  Image mean = average(photographs, check_flat);
  apply_calibration({.dark = dark}, mean, whole(mean));
  FlatFit fit{.flat = {mean.size(), resize(mean, field_size(mean.size()))}, .least_response = 1};
  const vec3 centre = glm::max(centre_of(fit.flat.response), 1e-6F);
  for (vec3& value : fit.flat.response.pixels) {
    value /= centre;
    fit.least_response = std::min<double>(fit.least_response, -max_channel(-value));
  }
  if (fit.least_response < 0.05 || !(detail_in(fit.flat.response) < 0.03)) {
    throw Error(
        "{}: shows detail or black parts, so it is not a flat field. Fill the frame with an even white, such "
        "as a diffuser over the lens.",
        photographs[0]);
  }
  fit.unevenness = deviation(mean, true);
  const cv::Mat before = stretched(mean);
  apply_calibration({.flat = fit.flat}, mean, whole(mean));
  fit.residual = deviation(mean, true);
  cv::Mat display;
  cv::hconcat(before, stretched(mean), display);
  fit.picture =
      with_caption(display, fmt::format("Before ({:.1f}% uneven) and after ({:.1f}%), at four times the contrast.",
                                        100 * fit.unevenness, 100 * fit.residual));
  return fit;
}

}  // namespace milkink
