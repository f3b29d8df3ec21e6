#pragma once

#include <opencv2/core/mat.hpp>

#include "core/image/image.h"

namespace milkink {

/// OpenCV's view of the same pixels, with no copy. Channels stay in the order red, green, blue.
inline cv::Mat as_mat(const Image& image) {
  return {image.height, image.width, CV_32FC3, const_cast<vec3*>(image.pixels.data())};
}

inline cv::Mat as_mat(const Plane& plane) {
  return {plane.height, plane.width, CV_32FC1, const_cast<float*>(plane.pixels.data())};
}

}  // namespace milkink
