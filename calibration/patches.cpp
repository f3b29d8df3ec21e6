#include "calibration/patches.h"

#include <array>
#include <glm/matrix.hpp>

#include "calibration/survey.h"

namespace milkink {
namespace {

constexpr int kRadius = 8, kSide = 2 * kRadius + 1;
constexpr float kLeastContrast = 0.6F;  // of 255

using Patch = std::array<float, size_t{kSide} * kSide>;

/// A patch's place in one level, to second order.
class Placement {
 public:
  Placement(const PatchSource& source, int level, dvec2 centre) : picture_(source.levels[level]) {
    const double scale = std::ldexp(1, level), reach = 0.6 * kRadius;
    const auto at = [&](double x, double y) {
      return vec2((source.locate(centre + scale * reach * dvec2(x, y)) - 0.5) / scale);
    };
    centre_ = at(0, 0);
    const vec2 left = at(-1, 0), right = at(1, 0), up = at(0, -1), down = at(0, 1);
    const auto step = static_cast<float>(reach);
    across_ = (right - left) / (2 * step);
    down_ = (down - up) / (2 * step);
    bend_across_ = (right + left - 2.0F * centre_) / (2 * step * step);
    bend_down_ = (down + up - 2.0F * centre_) / (2 * step * step);
    twist_ = (at(1, 1) - right - down + centre_) / (step * step);
  }

  /// Reads the patch with a mean of 0 and a deviation of 1. Fails if it is flat or leaves the picture.
  bool read(vec2 shift, Patch& patch) const {
    const vec2 limit(picture_.cols - 1, picture_.rows - 1);
    float sum = 0, squares = 0;
    for (int row = 0; row < kSide; ++row) {
      const float y = static_cast<float>(row - kRadius) + shift.y;
      const vec2 start = centre_ + y * (down_ + y * bend_down_), along = across_ + y * twist_;
      for (int column = 0; column < kSide; ++column) {
        const float x = static_cast<float>(column - kRadius) + shift.x;
        const vec2 at = start + x * (along + x * bend_across_);
        if (!(at.x >= 0 && at.y >= 0 && at.x < limit.x && at.y < limit.y)) return false;
        const float value = pattern_at(picture_, at);
        patch[row * kSide + column] = value;
        sum += value;
        squares += value * value;
      }
    }
    const float mean = sum / static_cast<float>(patch.size()),
                variance = squares / static_cast<float>(patch.size()) - mean * mean;
    if (variance < square(kLeastContrast)) return false;
    const float scale = 1 / std::sqrt(variance);
    for (float& value : patch) value = (value - mean) * scale;
    return true;
  }

 private:
  const cv::Mat1b& picture_;
  vec2 centre_, across_, down_, bend_across_, bend_down_, twist_;
};

/// One step of the alignment.
struct Comparison {
  glm::dmat2 curvature;  // of the mean squared difference
  dvec2 gradient;
  double likeness;
};

Comparison compare(const Patch& a, const Patch& b) {
  float xx = 0, xy = 0, yy = 0, error = 0;
  vec2 gradient(0), mean(0), with_contrast(0);
  for (int row = 1; row < kSide - 1; ++row) {
    for (int i = row * kSide + 1; i < (row + 1) * kSide - 1; ++i) {
      const vec2 slope =
          vec2(a[i + 1] + b[i + 1] - a[i - 1] - b[i - 1], a[i + kSide] + b[i + kSide] - a[i - kSide] - b[i - kSide]) /
          4.0F;
      xx += slope.x * slope.x;
      xy += slope.x * slope.y;
      yy += slope.y * slope.y;
      mean += slope;
      with_contrast += slope * (a[i] + b[i]) / 2.0F;
      gradient += slope * (b[i] - a[i]);
      error += square(b[i] - a[i]);
    }
  }
  // What a change of brightness or contrast could explain as well says nothing about the shift.
  const double count = square(kSide - 2);
  const dvec2 m = dvec2(mean) / count, c = dvec2(with_contrast) / count;
  return {glm::dmat2(xx, xy, xy, yy) / count - glm::outerProduct(m, m) - 0.9 * glm::outerProduct(c, c),
          dvec2(gradient) / count, 1 - error / count / 2};
}

}  // namespace

std::optional<PatchMatch> match_patches(const PatchSource& a, const PatchSource& b, int top_level,
                                        double least_likeness) {
  dvec2 shift(0);
  Comparison last{};
  Patch fixed, moving;
  for (int level = top_level; level >= 0; --level) {
    const Placement placement(b, level, shift);
    dvec2 moved(0);
    bool readable = Placement(a, level, dvec2(0)).read(vec2(0), fixed);
    for (int i = 0; i < 6 && readable && (readable = placement.read(moved, moving)); ++i) {
      last = compare(fixed, moving);
      // The damping keeps a stripe from sliding along itself.
      const double damping = 0.03 * std::abs(last.curvature[0][0] + last.curvature[1][1]) + 1e-4;
      const dvec2 step = glm::clamp(glm::inverse(last.curvature + glm::dmat2(damping)) * last.gradient, -1.5, 1.5);
      moved -= step;
      if (glm::length(step) < (level > 0 ? 0.15 : 0.02)) break;
    }
    const bool found = readable && glm::length(moved) < 4 && last.likeness > (level > 0 ? 0.4 : least_likeness);
    if (found) shift += moved * std::ldexp(1, level);
    if (!found && level == 0) return {};
  }
  // Noise alone gives some curvature in every direction, and an error of the shift grows with it.
  const double noise = 1 - last.likeness, half_trace = (last.curvature[0][0] + last.curvature[1][1]) / 2;
  const double spread = std::sqrt(std::max(half_trace * half_trace - glm::determinant(last.curvature), 0.0));
  const double floor = std::min(0.25 * noise + 0.03 * half_trace, half_trace - spread);
  if (half_trace + spread - floor < 1e-3) return {};
  return PatchMatch{shift, (last.curvature - glm::dmat2(floor)) / (half_trace + spread + 2 * noise + 0.02)};
}

}  // namespace milkink
