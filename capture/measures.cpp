#include "capture/measures.h"

#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include "core/image/opencv.h"

namespace milkink::capture {
namespace {

cv::Mat1f grey_of(const cv::Mat& colour) {
  cv::Mat1f grey;
  cv::transform(colour, grey, cv::Matx13f(1.F / 3, 1.F / 3, 1.F / 3));
  return grey;
}

cv::Mat blurred(const cv::Mat& picture, double sigma) {
  cv::Mat soft;
  cv::GaussianBlur(picture, soft, {}, sigma);
  return soft;
}

/// The picture with its flicker and its noise taken out.
cv::Mat steadied(const Image& picture) {
  return blurred(as_mat(picture), 1) / std::max(cv::mean(grey_of(as_mat(picture)))[0], 1e-6);
}

template <class Values>
double quantile(const Values& values, double share) {
  std::vector<float> sorted(values.begin(), values.end());
  const auto nth = sorted.begin() + std::lround(share * static_cast<double>(sorted.size() - 1));
  std::nth_element(sorted.begin(), nth, sorted.end());
  return *nth;
}

/// The vessel out to `radii` either side of its axis.
cv::Rect region(ivec2 size, const Outline& outline, double radii) {
  const cv::Rect wanted(cv::Point2d((outline.axis - radii * outline.radius) * size.x, outline.top * size.y),
                        cv::Point2d((outline.axis + radii * outline.radius) * size.x + 1, outline.bottom * size.y + 1));
  return wanted & cv::Rect(0, 0, size.x, size.y);
}

cv::Mat middle_of(const Image& picture, const Outline& outline) {
  return as_mat(picture)(region(picture.size(), outline, 0.6));
}

cv::Mat1f gradient_size(const cv::Mat1f& grey, double sigma) {
  const cv::Mat soft = blurred(grey, sigma);
  cv::Mat1f across, down, size;
  cv::Sobel(soft, across, CV_32F, 1, 0, 1, 0.5);
  cv::Sobel(soft, down, CV_32F, 0, 1, 1, 0.5);
  cv::magnitude(across, down, size);
  return size;
}

}  // namespace

Outline find_outline(const Image& a, const Image& b) {
  if (a.size() != b.size()) return {};
  const cv::Mat1f change = grey_of(cv::abs(steadied(a) - steadied(b)));
  const double threshold = std::max({4 * quantile(change, 0.25), 0.15 * quantile(change, 0.995), 0.03});
  std::vector<float> xs, ys;
  for (int y = 0; y < a.height; ++y) {
    for (int x = 0; x < a.width; ++x) {
      if (change(y, x) < threshold) continue;
      xs.push_back((static_cast<float>(x) + 0.5F) / static_cast<float>(a.width));
      ys.push_back((static_cast<float>(y) + 0.5F) / static_cast<float>(a.height));
    }
  }
  if (xs.size() < std::max<size_t>(a.pixels.size() / 100, 8)) return {};
  const double left = quantile(xs, 0.005), right = quantile(xs, 0.995);
  if (right - left < 0.02) return {};
  return {(left + right) / 2, (right - left) / 2, quantile(ys, 0.01), quantile(ys, 0.99), true};
}

std::optional<bool> moves_right(const Image& before, const Image& after, const Outline& outline) {
  if (!outline.measured || before.size() != after.size()) return {};
  // A pattern that moves right changes by minus its slope (Lucas and Kanade, 1981).
  const cv::Rect middle = region(before.size(), outline, 0.6);
  const cv::Mat a = blurred(steadied(before), 2), b = blurred(steadied(after), 2);
  cv::Mat slope;
  cv::Sobel(a + b, slope, CV_32F, 1, 0);
  const cv::Mat change = b(middle) - a(middle);
  const double correlation = -slope(middle).dot(change) / (cv::norm(slope(middle)) * cv::norm(change) + 1e-12);
  return std::abs(correlation) > 0.4 ? std::optional(correlation > 0) : std::nullopt;
}

double clipped_share(const Image& picture, const Outline& outline) {
  const cv::Mat middle = middle_of(picture, outline);
  cv::Mat unclipped;
  cv::inRange(middle, cv::Scalar::all(-1), cv::Scalar::all(0.98), unclipped);
  return 1 - cv::countNonZero(unclipped) / static_cast<double>(middle.total());
}

double bright_level(const Image& picture, const Outline& outline) {
  return quantile(grey_of(middle_of(picture, outline)), 0.95);
}

// An edge's slope falls by a known ratio when it is blurred again (Zhuo and Sim, 2011).
std::optional<double> blur_px(const Image& picture, const Outline& outline) {
  constexpr double kFine = 1, kCoarse = 4, kLeastSlope = 0.003;
  const cv::Mat1f grey =
      grey_of(as_mat(picture)(region(picture.size(), outline, 1.1))) / std::max(bright_level(picture, outline), 1e-6);
  const cv::Mat1f fine = gradient_size(grey, kFine), coarse = gradient_size(grey, kCoarse);
  const double strong = quantile(coarse, 0.99);
  if (strong < kLeastSlope) return {};
  std::vector<float> ratios;
  for (int i = 0; i < static_cast<int>(grey.total()); ++i) {
    if (coarse(i) >= strong) ratios.push_back(fine(i) / coarse(i));
  }
  const double ratio_squared = std::max(square(quantile(ratios, 0.9)), 1.01);
  return std::sqrt(std::max((square(kCoarse) - ratio_squared * square(kFine)) / (ratio_squared - 1), 0.0));
}

double highlight_clearance(const std::vector<Image>& pictures, const Outline& outline) {
  // A highlight is white, so it lifts even the weakest channel in every picture.
  const ivec2 size = pictures.front().size();
  cv::Mat1f steady(size.y, size.x, 1e9F), spots;
  for (const Image& picture : pictures) {
    if (picture.size() != size) continue;
    for (int i = 0; i < size.x * size.y; ++i) {
      const vec3 colour = picture.pixels[i];
      steady(i) = std::min({steady(i), colour.r, colour.g, colour.b});
    }
  }
  const int widest = 2 * static_cast<int>(0.2 * outline.radius * size.x) + 3;
  cv::morphologyEx(steady, spots, cv::MORPH_TOPHAT, cv::Mat::ones(1, widest, CV_8U));
  const double level = bright_level(pictures.front(), outline);
  const cv::Rect vessel = region(size, outline, 1);
  double clearance = 1;
  for (int y = vessel.y; y < vessel.y + vessel.height; ++y) {
    for (int x = vessel.x; x < vessel.x + vessel.width; ++x) {
      if (spots(y, x) < 0.25 * level || steady(y, x) < std::min(1.25 * level, 0.95)) continue;
      clearance = std::min(clearance, std::abs((x + 0.5) / size.x - outline.axis) / outline.radius);
    }
  }
  return clearance;
}

double darkening(const Image& milk, const Image& ink, const Outline& outline) {
  const auto level = [&](const Image& picture) { return cv::mean(grey_of(middle_of(picture, outline)))[0]; };
  return 1 - level(ink) / std::max(level(milk), 1e-6);
}

}  // namespace milkink::capture
