#include "calibration/charts/colour.h"

#include <glm/matrix.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/mcc.hpp>

#include "calibration/charts/picture.h"
#include "calibration/least_squares.h"
#include "core/image/colour.h"
#include "core/image/read.h"
#include "core/image/resize.h"

namespace milkink {
namespace {

/// White is a little yellow and black is mostly flare, so the four between them stand for neutral.
constexpr int kFirstGrey = 19, kLastGrey = 22;
constexpr size_t kMostClipped = 6;
constexpr double kWorstMeanDeltaE = 8;

/// Takes a place on the chart, in patches from the first one's centre, to shares of the picture's width and height.
using Placement = cv::Matx33d;

vec2 place_in(const Placement& placement, ivec2 size, int patch, vec2 offset) {
  const int row = patch / kChartColumns;
  const cv::Vec3d at = placement * cv::Vec3d(patch % kChartColumns + double{offset.x}, row + double{offset.y}, 1);
  return vec2(at[0] / at[2], at[1] / at[2]) * vec2(size);
}

/// The places where OpenCV sees a chart, at several sizes and exposures, since it needs patches of some tens of
/// pixels that stand out from their black frame.
std::vector<Placement> candidates(const Image& photograph) {
  // Its box lies one gap outside the patches, and a gap is an eleventh of their spacing.
  constexpr float kEdge = 6.0F / 11;
  const std::vector<cv::Point2f> box = {
      {-kEdge, -kEdge}, {5 + kEdge, -kEdge}, {5 + kEdge, 3 + kEdge}, {-kEdge, 3 + kEdge}};
  std::vector<Placement> found;
  for (const int longest : {1000, 2500}) {
    const cv::Mat display = exposed_for_display(shrink_to(photograph, longest));
    for (const double gain : {1.0, 2.0}) {
      cv::Mat bgr;
      cv::cvtColor(display * gain, bgr, cv::COLOR_RGB2BGR);
      const auto parameters = cv::mcc::DetectorParameters::create();
      parameters->minImageSize = std::min(bgr.cols, bgr.rows);
      const auto detector = cv::mcc::CCheckerDetector::create();
      if (!detector->process(bgr, cv::mcc::MCC24, 1, false, parameters)) continue;
      std::vector<cv::Point2f> corners = detector->getBestColorChecker()->getBox();
      for (cv::Point2f& corner : corners)
        corner = cv::Point2d((corner.x + 0.5) / bgr.cols, (corner.y + 0.5) / bgr.rows);
      found.emplace_back(cv::getPerspectiveTransform(box, corners));
    }
  }
  return found;
}

/// The interquartile mean of a patch's middle: robust to a scratch or a glint, and finer than the file's steps.
vec3 read_patch(const Image& image, const Placement& placement, int patch) {
  constexpr int kReach = 16;
  std::array<std::vector<float>, 3> channels;
  for (int y = -kReach; y <= kReach; ++y) {
    for (int x = -kReach; x <= kReach; ++x) {
      const vec3 value = sample(image, place_in(placement, image.size(), patch, vec2(x, y) * (0.22F / kReach)));
      for (int c = 0; c < 3; ++c) channels[c].push_back(value[c]);
    }
  }
  vec3 colour(0);
  for (int c = 0; c < 3; ++c) {
    std::sort(channels[c].begin(), channels[c].end());
    const size_t quarter = channels[c].size() / 4;
    for (size_t i = quarter; i < 3 * quarter; ++i) colour[c] += channels[c][i] / static_cast<float>(2 * quarter);
  }
  return colour;
}

vec3 grey_of(const ChartColours& colours) {
  vec3 sum(0);
  for (int i = kFirstGrey; i <= kLastGrey; ++i) sum += colours[i];
  return glm::max(sum, 1e-9F);
}

mat3 diagonal(vec3 v) { return {v.r, 0, 0, 0, v.g, 0, 0, 0, v.b}; }

struct Trial {
  Placement placement;
  mat3 reference_from_seen;  // with the exposure
  ColourFit fit;
};

Trial fit_matrix(const ChartColours& seen, const ChartColours& reference, const std::vector<int>& clipped) {
  const vec3 grey_seen = grey_of(seen), grey = grey_of(reference);
  // Each row sums to the exposure, so the greys stay as they should be.
  const auto matrix = [&](const Numbers& p) {
    const mat3 mix(1 - p[0] - p[1], p[2], p[4], p[0], 1 - p[2] - p[3], p[5], p[1], p[3], 1 - p[4] - p[5]);
    return diagonal(grey * static_cast<float>(1 + p[6])) * mix * diagonal(1.0F / grey_seen);
  };
  std::vector<int> used;
  for (int i = 0; i < kChartPatches; ++i) {
    if (std::find(clipped.begin(), clipped.end(), i) == clipped.end()) used.push_back(i);
  }
  const auto linear_misses = [&](const Numbers& p) {
    Numbers misses;
    for (const int i : used) {
      const vec3 miss = (matrix(p) * seen[i] - reference[i]) / std::sqrt(luminance(reference[i]));
      misses.insert(misses.end(), {miss.r, miss.g, miss.b});
    }
    return misses;
  };
  const auto differences = [&](const Numbers& p) {
    Numbers values;
    for (const int i : used) values.push_back(delta_e_2000(matrix(p) * seen[i], reference[i]));
    return values;
  };
  const Numbers none(7), best = least_squares(least_squares(none, 1e-2, linear_misses), 1e-3, differences);
  const Numbers after = differences(best);

  Trial trial{.reference_from_seen = matrix(best)};
  const float exposure = luminance(trial.reference_from_seen * grey_seen) / luminance(grey_seen);
  trial.fit = {.calibration = {trial.reference_from_seen / exposure, cv::mean(after)[0]},
               .max_delta_e = cv::norm(after, cv::NORM_INF),
               .mean_delta_e_before = cv::mean(differences(none))[0],
               .clipped = clipped};
  for (int i = 0; i < kChartPatches; ++i) {
    trial.fit.delta_e.push_back(delta_e_2000(trial.reference_from_seen * seen[i], reference[i]));
  }
  return trial;
}

/// The corrected photograph, with the reference colour and the difference in each patch.
Image draw_chart(const Image& corrected, const Trial& trial, const ChartColours& reference) {
  Image picture = at_picture_size(corrected);
  for (vec3& pixel : picture.pixels) pixel = trial.reference_from_seen * pixel;
  cv::Mat display = for_display(picture);
  for (int i = 0; i < kChartPatches; ++i) {
    std::vector<cv::Point> outline;
    for (const vec2 corner : {vec2(-1, -1), vec2(1, -1), vec2(1, 1), vec2(-1, 1)}) {
      const vec2 at = place_in(trial.placement, picture.size(), i, 0.22F * corner);
      outline.emplace_back(cvRound(at.x), cvRound(at.y));
    }
    cv::fillConvexPoly(display, outline, cv::mean(for_display(Image(1, 1, reference[i]))), cv::LINE_AA);
    const cv::Rect around = cv::boundingRect(outline);
    if (around.width < 20) continue;
    write_text(display, fmt::format("{:.1f}", trial.fit.delta_e[i]),
               {around.x + around.width / 2 - 13, around.br().y + 14});
  }
  return with_caption(display, fmt::format("Corrected, with the true colours inset. Mean Delta E 2000: {:.2f}.",
                                           trial.fit.calibration.mean_delta_e));
}

}  // namespace

ColourFit fit_colour(const fs::path& photograph, const ChartColours& reference, Calibration known) {
  Image image = read_image(photograph);
  const bool clips = read_image_info(photograph).clips;
  const std::vector<Placement> placements = candidates(image);
  std::vector<std::vector<int>> clipped(placements.size());
  for (size_t k = 0; clips && k < placements.size(); ++k) {
    for (int i = 0; i < kChartPatches; ++i) {
      const vec3 value = read_patch(image, placements[k], i);
      if (max_channel(value) > 0.98F || max_channel(-glm::abs(value)) > -2e-4F) clipped[k].push_back(i);
    }
  }
  known.colour.reset();
  apply_calibration(known, image, {0, 0, image.width, image.height});

  std::optional<Trial> best;
  bool overexposed = false;
  for (size_t k = 0; k < placements.size(); ++k) {
    if (clipped[k].size() > kMostClipped || std::count(clipped[k].begin(), clipped[k].end(), kFirstGrey) > 0) {
      overexposed = true;
      continue;
    }
    ChartColours seen;
    for (int i = 0; i < kChartPatches; ++i) seen[i] = read_patch(image, placements[k], i);
    Trial trial = fit_matrix(seen, reference, clipped[k]);
    trial.placement = placements[k];
    if (!best || trial.fit.calibration.mean_delta_e < best->fit.calibration.mean_delta_e) best = trial;
  }
  if (!best && overexposed) {
    throw Error("{}: too many of the chart's patches are clipped. Expose so that its white patch is not.", photograph);
  }
  if (!best) {
    throw Error(
        "{}: shows no ColorChecker of 24 patches. Photograph it whole, square on, and at least a fifth of the "
        "frame wide.",
        photograph);
  }
  if (!(best->fit.calibration.mean_delta_e < kWorstMeanDeltaE)) {
    throw Error(
        "{}: no matrix fits this chart (mean ΔE2000 {:.1f}). Light it evenly with no glare, and shoot RAW or a "
        "neutral picture style.",
        photograph, best->fit.calibration.mean_delta_e);
  }
  best->fit.picture = draw_chart(image, *best, reference);
  return best->fit;
}

}  // namespace milkink
