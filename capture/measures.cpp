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

/// The picture with its flicker and its noise taken out, and with highlights no brighter than white.
cv::Mat steadied(const Image& picture) {
  const cv::Mat clipped = cv::min(as_mat(picture), 1.0);
  return blurred(clipped, 1) / std::max(cv::mean(grey_of(clipped))[0], 1e-6);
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

/// Calls `visit(x, y, radii from the axis)` for the pixels about the vessel.
template <class Visit>
void for_each_pixel(ivec2 size, const Outline& outline, const Visit& visit) {
  const cv::Rect vessel = region(size, outline, 1);
  for (int y = vessel.y; y < vessel.y + vessel.height; ++y) {
    const double radius = outline.radius_at((y + 0.5) / size.y);
    for (int x = vessel.x; x < vessel.x + vessel.width; ++x)
      visit(x, y, std::abs((x + 0.5) / size.x - outline.axis) / radius);
  }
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

double Outline::radius_at(double y) const {
  if (!measured()) return radius;
  const auto bands = static_cast<double>(radii.size());
  const double at = std::clamp((y - top) / (bottom - top) * bands - 0.5, 0.0, bands - 1);
  return glm::mix(radii[static_cast<size_t>(at)], radii[static_cast<size_t>(std::ceil(at))], glm::fract(at));
}

Outline find_outline(const Image& a, const Image& b) {
  if (a.size() != b.size()) return {};
  // By ratios, so that the side in shadow counts too.
  const cv::Mat one = steadied(a), other = steadied(b);
  const cv::Mat1f change = grey_of(cv::abs(one - other)) / (grey_of(one + other) / 2 + 0.03);
  const double threshold = std::max(4 * quantile(change, 0.25), 0.06);
  std::vector<cv::Point> changed;
  cv::findNonZero(change > threshold, changed);
  if (changed.size() < std::max<size_t>(a.pixels.size() / 100, 8)) return {};

  const int top = changed[changed.size() / 200].y, bottom = changed[changed.size() - 1 - changed.size() / 200].y + 1;
  const int bands = std::min(16, bottom - top);
  const cv::Mat1f edges = gradient_size(grey_of(one + other), 1);
  std::vector<float> middles;
  Outline outline{.top = static_cast<double>(top) / a.height, .bottom = static_cast<double>(bottom) / a.height};
  for (int band = 0; band < bands; ++band) {
    const cv::Range rows(top + band * (bottom - top) / bands, top + (band + 1) * (bottom - top) / bands);
    std::vector<float> xs;
    for (const cv::Point& pixel : changed) {
      if (pixel.y >= rows.start && pixel.y < rows.end) xs.push_back(static_cast<float>(pixel.x));
    }
    if (xs.empty()) continue;
    // No pattern shows in deep shadow, so each side goes on to the strongest edge a little further out.
    cv::Mat1f strength;
    cv::reduce(edges.rowRange(rows), strength, 0, cv::REDUCE_SUM);
    const int first = static_cast<int>(quantile(xs, 0.005)), last = static_cast<int>(quantile(xs, 0.995));
    const auto strongest = [&](int from, int to) {
      const float* row = strength[0];
      return static_cast<double>(std::max_element(row + std::max(from, 0), row + std::min(to + 1, a.width)) - row);
    };
    const double left = strongest(first - (last - first) / 3, first),
                 right = strongest(last, last + (last - first) / 3);
    middles.push_back(static_cast<float>((left + right + 1) / 2 / a.width));
    outline.radii.push_back(std::max((right - left) / 2 / a.width, 0.01));
  }
  outline.axis = quantile(middles, 0.5);
  outline.radius = quantile(outline.radii, 0.8);  // the widest bands may be the turntable's
  return outline;
}

std::optional<bool> moves_right(const Image& before, const Image& after, const Outline& outline) {
  if (!outline.measured() || before.size() != after.size()) return {};
  // A pattern that moves right changes by minus its slope (Lucas and Kanade, 1981).
  const cv::Mat a = blurred(steadied(before), 2), b = blurred(steadied(after), 2);
  cv::Mat slope;
  cv::Sobel(a + b, slope, CV_32F, 1, 0);
  const cv::Mat1f votes = grey_of(slope.mul(a - b));
  double net = 0, all = 1e-12;
  // The silhouette and the shading near it move with the vessel's wobble, which can go either way.
  for_each_pixel(before.size(), outline, [&](int x, int y, double radii) {
    if (radii > 0.6) return;
    net += votes(y, x);
    all += std::abs(votes(y, x));
  });
  return std::abs(net) > 0.5 * all ? std::optional(net > 0) : std::nullopt;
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
  // White threads can overlap from picture to picture by chance, but a highlight outshines them.
  const double level = quantile(grey_of(middle_of(pictures.front(), outline)), 0.99);
  double clearance = 1;
  for_each_pixel(size, outline, [&](int x, int y, double radii) {
    if (spots(y, x) > 0.25 * level && steady(y, x) > std::min(1.25 * level, 0.95))
      clearance = std::min(clearance, radii);
  });
  return clearance;
}

double darkening(const Image& milk, const Image& ink, const Outline& outline) {
  const auto level = [&](const Image& picture) { return cv::mean(grey_of(middle_of(picture, outline)))[0]; };
  return 1 - level(ink) / std::max(level(milk), 1e-6);
}

}  // namespace milkink::capture
