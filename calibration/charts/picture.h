#pragma once

// Drawing for the pictures that show how well a calibration fits. A display is 8-bit sRGB, red first.

#include <opencv2/core/mat.hpp>
#include <string>

#include "calibration/charts/board.h"

namespace milkink {

constexpr int kPicturePixels = 1280;

cv::Mat for_display(const Image& image, vec3 gain = vec3(1));

/// Brightened so that its lightest parts are white.
cv::Mat exposed_for_display(const Image& image);

/// The photograph with its longer side at kPicturePixels.
Image at_picture_size(const Image& photograph);

void write_text(cv::Mat& display, const std::string& text, cv::Point at);

/// The finished picture, with a line of text beneath.
Image with_caption(const cv::Mat& display, const std::string& caption);

struct Miss {
  dvec2 seen_px, fitted_px;
};

double rms_px(const std::vector<Miss>& misses);

/// A photograph with each corner, its miss enlarged, and any `line` of points, all in the photograph's pixels.
Image draw_misses(const fs::path& photograph, const std::vector<Miss>& misses, const std::vector<dvec2>& line = {});

}  // namespace milkink
