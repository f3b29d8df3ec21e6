#include "calibration/charts/picture.h"

#include <opencv2/imgproc.hpp>

#include "core/base/statistics.h"
#include "core/image/colour.h"
#include "core/image/read.h"
#include "core/image/resize.h"

namespace milkink {

cv::Mat for_display(const Image& image, vec3 gain) {
  constexpr int kSteps = 4095;
  static const auto table = [] {
    std::array<uint8_t, kSteps + 1> values{};
    for (int i = 0; i <= kSteps; ++i) values[i] = cvRound(255 * srgb_from_linear(static_cast<float>(i) / kSteps));
    return values;
  }();
  cv::Mat display(image.height, image.width, CV_8UC3);
  uint8_t* out = display.data;
  for (const vec3 pixel : image.pixels) {
    for (int c = 0; c < 3; ++c) *out++ = table[std::clamp(cvRound(pixel[c] * gain[c] * kSteps), 0, kSteps)];
  }
  return display;
}

cv::Mat exposed_for_display(const Image& image) {
  std::vector<float> values;
  for (size_t i = 0; i < image.pixels.size(); i += 7) values.push_back(max_channel(image.pixels[i]));
  return for_display(image, vec3(0.9F / std::max(quantile(values, 0.995), 1e-4F)));
}

Image at_picture_size(const Image& photograph) {
  return resize(photograph,
                glm::max(photograph.size() * kPicturePixels / std::max(photograph.width, photograph.height), 1));
}

void write_text(cv::Mat& display, const std::string& text, cv::Point at) {
  cv::putText(display, text, at, cv::FONT_HERSHEY_SIMPLEX, 0.55, cv::Scalar::all(0), 3, cv::LINE_AA);
  cv::putText(display, text, at, cv::FONT_HERSHEY_SIMPLEX, 0.55, cv::Scalar::all(255), 1, cv::LINE_AA);
}

Image with_caption(const cv::Mat& display, const std::string& caption) {
  cv::Mat page;
  cv::copyMakeBorder(display, page, 0, 36, 0, 0, cv::BORDER_CONSTANT, cv::Scalar::all(24));
  write_text(page, caption, {12, page.rows - 12});
  Image picture(page.cols, page.rows);
  const uint8_t* in = page.data;
  for (vec3& pixel : picture.pixels) {
    for (int c = 0; c < 3; ++c) pixel[c] = linear_from_srgb(static_cast<float>(*in++) / 255);
  }
  return picture;
}

double rms_px(const std::vector<Miss>& misses) {
  double sum = 0;
  for (const Miss& miss : misses) sum += square(glm::distance(miss.seen_px, miss.fitted_px));
  return std::sqrt(sum / static_cast<double>(misses.size()));
}

Image draw_misses(const fs::path& photograph, const std::vector<Miss>& misses, const std::vector<dvec2>& line) {
  constexpr int kShift = 4, kUnit = 1 << kShift;
  constexpr double kDrawnPerPixel = 40;
  const Crop crop = read_reduced(photograph, kPicturePixels);
  cv::Mat display = exposed_for_display(at_picture_size(crop.pixels)) * 0.45;
  const double scale = static_cast<double>(display.cols) / crop.region.width;
  const auto place = [&](dvec2 pixel) {
    const dvec2 at = glm::clamp(pixel * scale - 0.5, -1e5, 1e5) * static_cast<double>(kUnit);
    return cv::Point(cvRound(at.x), cvRound(at.y));
  };
  for (size_t i = 1; i < line.size(); ++i) {
    cv::line(display, place(line[i - 1]), place(line[i]), {90, 190, 255}, 2, cv::LINE_AA, kShift);
  }
  for (const auto& [seen, fitted] : misses) {
    const dvec2 end = seen + (fitted - seen) * kDrawnPerPixel / scale;
    cv::line(display, place(seen), place(end), {255, 170, 40}, 1, cv::LINE_AA, kShift);
    cv::circle(display, place(seen), 2 * kUnit, {90, 255, 130}, cv::FILLED, cv::LINE_AA, kShift);
  }
  return with_caption(display, fmt::format("{} corners (green). Misses (orange) enlarged {:.0f} times: {:.3f} px RMS.",
                                           misses.size(), kDrawnPerPixel / scale, rms_px(misses)));
}

}  // namespace milkink
