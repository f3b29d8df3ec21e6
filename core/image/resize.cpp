#include "core/image/resize.h"

#include <opencv2/imgproc.hpp>

#include "core/image/opencv.h"

namespace milkink {

Image resize(const Image& image, ivec2 size) {
  Image result(size.x, size.y);
  cv::resize(as_mat(image), as_mat(result), {size.x, size.y}, 0, 0,
             std::pair(size.x, size.y) < std::pair(image.width, image.height) ? cv::INTER_AREA : cv::INTER_LINEAR);
  return result;
}

Image shrink_to(const Image& image, int longest) {
  const double scale = static_cast<double>(longest) / std::max(image.width, image.height);
  return scale >= 1 ? image : resize(image, glm::max(ivec2(glm::round(dvec2(image.size()) * scale)), 1));
}

}  // namespace milkink
