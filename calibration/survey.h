#pragma once

#include <opencv2/core/mat.hpp>

#include "core/formats/shoot.h"

namespace milkink {

/// A frame that is kept in memory, small, to measure the rig from.
struct KeyFrame {
  int index = 0;  // in its pass
  /// 255 √(light / white): near enough to even steps for the eye, and quick to undo.
  cv::Mat3b pixels;
  /// What differs from the pass's mean, in grey around 128, at halving sizes. Lighting stays still, so this is the
  /// vessel's own pattern.
  std::vector<cv::Mat1b> pattern;
  std::optional<vec3> card;  // the grey card's light, unless it is clipped
  /// How far the picture had moved when the camera was bumped. `pixels` has been moved back.
  ivec2 bump_px{0};
  std::shared_ptr<const Landmarks> landmarks;
};

struct PassSurvey {
  std::vector<KeyFrame> keys;
  cv::Mat3f mean;  // from 0 to 1
};

/// The whole rig is measured in the survey's pixels.
struct Survey {
  std::vector<PassSurvey> passes;
  int reduction = 1;
  dvec2 origin_px{0};  // of its corner, in the full-size frame
  float white = 1;

  ivec2 size() const { return {passes[0].mean.cols, passes[0].mean.rows}; }
  dvec2 from_full_size(dvec2 pixel) const { return (pixel - origin_px) / static_cast<double>(reduction); }
};

/// Reads evenly spaced frames of each pass, the first and last among them, and undoes any bump of the camera.
Survey survey_shoot(const Shoot& shoot);

/// Bilinear, at a position in pixels, from 0 to 1.
vec3 colour_at(const cv::Mat3b& pixels, dvec2 at);

/// Bilinear and about 0, at a position that counts from the first pixel's centre and lies before the last one's.
inline float pattern_at(const cv::Mat1b& pattern, vec2 at) {
  const ivec2 corner(at);
  const vec2 f = at - vec2(corner);
  const uint8_t *above = &pattern(corner.y, corner.x), *below = above + pattern.step[0];
  return glm::mix(glm::mix<float>(above[0], above[1], f.x), glm::mix<float>(below[0], below[1], f.x), f.y) - 128;
}

/// Pixels of a key frame in linear light.
Image light_of(const cv::Mat3b& pixels, float white);

}  // namespace milkink
