#include "core/optics/radius_curve.h"

#include <algorithm>
#include <array>
#include <opencv2/core.hpp>

#include "core/base/error.h"

namespace milkink {
namespace {

/// The first of the four controls that bear on a height, and how far along their span it is.
std::pair<int, double> span_at(const RadiusCurve& curve, double y_mm) {
  const int spans = static_cast<int>(curve.controls_mm.size()) - 3;
  const double x = std::clamp(y_mm / curve.height_mm, 0.0, 1.0) * spans;
  const int k = std::min(static_cast<int>(x), spans - 1);
  return {k, x - k};
}

std::array<double, 4> basis(double t) {
  const double s = 1 - t;
  return {s * s * s / 6, t * t * (t - 2) / 2 + 2.0 / 3, s * s * (s - 2) / 2 + 2.0 / 3, t * t * t / 6};
}

}  // namespace

RadiusCurve::Value RadiusCurve::at(double y_mm) const {
  const auto [k, t] = span_at(*this, y_mm);
  const double* c = &controls_mm[k];
  const auto b = basis(t);
  const double slope = (square(1 - t) * (c[1] - c[0]) + (1 + 2 * t * (1 - t)) * (c[2] - c[1]) + t * t * (c[3] - c[2])) /
                       (2 * spacing_mm());
  const double beyond_mm = y_mm - std::clamp(y_mm, 0.0, height_mm);
  return {b[0] * c[0] + b[1] * c[1] + b[2] * c[2] + b[3] * c[3] + slope * beyond_mm, slope};
}

double RadiusCurve::max_radius_mm() const {
  double most = 0;
  for (int i = 0; i <= 256; ++i) most = std::max(most, at(height_mm * i / 256).radius_mm);
  return most;
}

RadiusCurve fit_radius_curve(const std::vector<dvec2>& points, double height_mm, int spans) {
  RadiusCurve curve{height_mm, std::vector<double>(spans + 3)};
  cv::Mat1d normal = cv::Mat1d::zeros(spans + 3, spans + 3), right = cv::Mat1d::zeros(spans + 3, 1);
  const auto add_row = [&](int first, const auto& row, double value, double weight) {
    for (int i = 0; i < std::ssize(row); ++i) {
      right(first + i) += weight * row[i] * value;
      for (int j = 0; j < std::ssize(row); ++j) normal(first + i, first + j) += weight * row[i] * row[j];
    }
  };
  for (const dvec2 point : points) {
    if (point.y < 0 || point.y > height_mm) continue;
    const auto [k, t] = span_at(curve, point.y);
    add_row(k, basis(t), point.x, 1);
  }
  // A light penalty on bending carries the curve straight across gaps.
  const double stiffness = 0.01 * static_cast<double>(points.size()) / spans;
  for (int k = 0; k <= spans; ++k) add_row(k, std::array{1.0, -2.0, 1.0}, 0, stiffness);
  cv::Mat1d controls(spans + 3, 1, curve.controls_mm.data());
  if (!cv::solve(normal, right, controls, cv::DECOMP_CHOLESKY)) throw Error("the vessel's profile has too few points.");
  return curve;
}

RadiusCurve radius_curve_of(const Profile& profile) {
  const auto by_height = [](dvec2 a, dvec2 b) { return a.y < b.y; };
  const auto [lowest, highest] = std::minmax_element(profile.points().begin(), profile.points().end(), by_height);
  const double height_mm = highest->y - lowest->y;
  if (height_mm <= 0) throw Error("the vessel's profile is flat. Check that y_mm runs from the base to the lip.");
  // Where the profile passes a height twice, the outer wall is the one further from the axis.
  constexpr int kLevels = 600;
  std::vector<dvec2> side(kLevels, dvec2(-1));
  for (size_t i = 1; i < profile.points().size(); ++i) {
    const auto [a, b] = std::minmax(profile.points()[i - 1], profile.points()[i], by_height);
    const auto level_above = [&, bottom = lowest->y](double y) {
      return std::clamp(static_cast<int>(std::ceil((y - bottom) / height_mm * kLevels - 0.5)), 0, kLevels);
    };
    for (int level = level_above(a.y); level < level_above(b.y); ++level) {
      const double y = (level + 0.5) / kLevels * height_mm;
      side[level] = {std::max(side[level].x, glm::mix(a.x, b.x, (y + lowest->y - a.y) / (b.y - a.y))), y};
    }
  }
  // Few points stand for a smooth curve, so do not follow the corners between them.
  return fit_radius_curve(side, height_mm, std::clamp(static_cast<int>(profile.points().size()) - 1, 1, 80));
}

Profile profile_of(const RadiusCurve& curve) {
  constexpr int kSteps = 300;
  std::vector<dvec2> points;
  for (int i = 0; i <= kSteps; ++i) {
    const double y = curve.height_mm * i / kSteps;
    points.emplace_back(std::max(curve.at(y).radius_mm, 0.0), y);
  }
  return Profile(points);
}

}  // namespace milkink
