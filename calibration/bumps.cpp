#include "calibration/bumps.h"

#include <array>
#include <opencv2/imgproc.hpp>

#include "core/base/parallel.h"

namespace milkink {
namespace {

constexpr int kLeastContrast = 14;  // of 255, summed over the channels
constexpr size_t kMostMarks = 400, kFewMarks = 32;

/// A pixel on an edge, and the step in brightness across it along x or y.
struct Mark {
  ivec2 at;
  int contrast;
};

int contrast_at(const cv::Mat3b& pixels, ivec2 at, int axis) {
  if (at.x < 1 || at.y < 1 || at.x >= pixels.cols - 1 || at.y >= pixels.rows - 1) return 0;
  const cv::Vec3b &a = pixels(at.y - axis, at.x - 1 + axis), &b = pixels(at.y + axis, at.x + 1 - axis);
  return b[0] + b[1] + b[2] - a[0] - a[1] - a[2];
}

bool is_alike(int contrast, int other) { return 10 * std::abs(other - contrast) < 3 * std::abs(contrast); }

/// Edges across x, and edges across y, that stand still in all of the frames.
using Marks = std::array<std::vector<Mark>, 2>;

Marks still_marks(const std::vector<const KeyFrame*>& frames) {
  Marks marks;
  const cv::Mat3b& pixels = frames[0]->pixels;
  for (int axis = 0; axis < 2; ++axis) {
    std::vector<Mark> all;
    for (int y = 1; y < pixels.rows; y += axis == 0 ? 8 : 1) {
      for (int x = 1; x < pixels.cols; x += axis == 0 ? 1 : 8) {
        const int contrast = contrast_at(pixels, {x, y}, axis);
        const auto stays = [&](const KeyFrame* frame) {
          return is_alike(contrast, contrast_at(frame->pixels, {x, y}, axis));
        };
        if (std::abs(contrast) >= kLeastContrast && std::all_of(frames.begin() + 1, frames.end(), stays))
          all.push_back({{x, y}, contrast});
      }
    }
    for (size_t i = 0; i < all.size(); i += all.size() / kMostMarks + 1) marks[axis].push_back(all[i]);
  }
  return marks;
}

/// The share of the marks that a frame shows, moved by `shift`: the worse of the two kinds. With too few marks, 1.
double survival(const Marks& marks, const KeyFrame& frame, ivec2 shift) {
  double worst = 1;
  for (int axis = 0; axis < 2; ++axis) {
    const auto found = std::count_if(marks[axis].begin(), marks[axis].end(), [&](const Mark& mark) {
      return is_alike(mark.contrast, contrast_at(frame.pixels, mark.at + shift, axis));
    });
    if (marks[axis].size() >= 20)
      worst = std::min(worst, static_cast<double>(found) / static_cast<double>(marks[axis].size()));
  }
  return worst;
}

/// Whether a frame might show that share of the marks, judged quickly from a few.
bool might_survive(const Marks& marks, const KeyFrame& frame, ivec2 shift, double share) {
  for (int axis = 0; axis < 2; ++axis) {
    const size_t count = marks[axis].size();
    int found = 0;
    for (size_t i = 0; count >= kFewMarks && i < kFewMarks; ++i) {
      const Mark& mark = marks[axis][i * count / kFewMarks];
      found += is_alike(mark.contrast, contrast_at(frame.pixels, mark.at + shift, axis)) ? 1 : 0;
    }
    if (count >= kFewMarks && found < 0.5 * share * kFewMarks) return false;
  }
  return true;
}

/// How far the picture has moved between the `before` frames and the `after` frames.
ivec2 find_bump(const std::vector<const KeyFrame*>& before, const std::vector<const KeyFrame*>& after) {
  const Marks marks = still_marks(before);
  const double unmoved = survival(marks, *after[0], ivec2(0));
  if (unmoved > 0.45) return ivec2(0);
  const int reach = std::max(after[0]->pixels.cols, after[0]->pixels.rows) / 20;
  ivec2 best(0);
  double most = 1.5 * unmoved + 0.12;
  for (int y = -reach; y <= reach; ++y) {
    for (int x = -reach; x <= reach; ++x) {
      if (!might_survive(marks, *after[0], {x, y}, most)) continue;
      if (const double share = survival(marks, *after[0], {x, y}); share > most) {
        most = share;
        best = {x, y};
      }
    }
  }
  // A pattern that passes by can mimic a bump for one frame, but does not stay.
  const bool stays = survival(marks, *after.back(), best) > 1.5 * survival(marks, *after.back(), ivec2(0));
  return stays ? best : ivec2(0);
}

}  // namespace

void undo_bumps(Survey& survey) {
  std::vector<KeyFrame*> keys;
  for (PassSurvey& pass : survey.passes) {
    for (KeyFrame& key : pass.keys) keys.push_back(&key);
  }
  const int count = static_cast<int>(keys.size());
  std::vector<ivec2> steps(count, ivec2(0));
  parallel_for(count - 1, [&](int i) {
    const auto run = [&](int first, int direction) {
      std::vector<const KeyFrame*> frames;
      for (int k = first; k >= 0 && k < count && frames.size() < 3; k += direction) frames.push_back(keys[k]);
      return frames;
    };
    steps[i + 1] = i >= 2 ? find_bump(run(i, -1), run(i + 1, 1)) : -find_bump(run(i + 1, 1), run(i, -1));
  });
  ivec2 total(0);
  for (int i = 0; i < count; ++i) {
    keys[i]->bump_px = total += steps[i];
    if (total == ivec2(0)) continue;
    cv::warpAffine(keys[i]->pixels.clone(), keys[i]->pixels, cv::Matx23d(1, 0, -total.x, 0, 1, -total.y),
                   keys[i]->pixels.size(), cv::INTER_NEAREST, cv::BORDER_REPLICATE);
  }
}

}  // namespace milkink
