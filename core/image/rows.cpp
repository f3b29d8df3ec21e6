#include "core/image/rows.h"

#include <opencv2/imgproc.hpp>

#include "core/base/parallel.h"
#include "core/image/opencv.h"

namespace milkink {
namespace {

int divide_up(int a, int b) { return (a + b - 1) / b; }

}  // namespace

ImageRows rows_of(const Image& image) {
  return {image.size(), [&image](int y, vec3* row) { std::copy_n(&image(0, y), image.width, row); }};
}

Image reduced_copy(const ImageRows& rows, int longest, const std::function<void(int, int)>& after_band) {
  const int factor = divide_up(std::max(rows.size.x, rows.size.y), longest), band = std::max(kBandRows / factor, 1);
  Image small(divide_up(rows.size.x, factor), divide_up(rows.size.y, factor));
  const auto first_row = [&](int y) { return y * rows.size.y / small.height; };
  for (int top = 0; top < small.height; top += band) {
    const int count = std::min(band, small.height - top);
    parallel_for(count, [&](int i) {
      const int first = first_row(top + i), end = first_row(top + i + 1);
      Image row(rows.size.x, 1), sum(rows.size.x, 1);
      for (int source = first; source < end; ++source) {
        rows.read(source, row.pixels.data());
        cv::scaleAdd(as_mat(row), 1.0 / (end - first), as_mat(sum), as_mat(sum));
      }
      cv::resize(as_mat(sum), as_mat(small).row(top + i), {small.width, 1}, 0, 0, cv::INTER_AREA);
    });
    if (after_band) after_band(first_row(top), first_row(top + count));
  }
  return small;
}

RowReducer::RowReducer(Rect region, int reduction) : region_(region), reduction_(reduction) {
  crop_.pixels = Image(divide_up(region.width, reduction), divide_up(region.height, reduction));
  crop_.region = {region.x, region.y, crop_.pixels.width * reduction, crop_.pixels.height * reduction};
  row_.resize(crop_.region.width);
}

vec3* RowReducer::next_row() { return reduction_ == 1 ? &crop_.pixels(0, rows_) : row_.data(); }

void RowReducer::keep() {
  const int y = rows_++ / reduction_;
  if (reduction_ == 1) return;
  std::fill(row_.begin() + region_.width, row_.end(), row_[region_.width - 1]);
  const float weight = 1.0F / static_cast<float>(reduction_ * std::min(reduction_, region_.height - y * reduction_));
  for (int x = 0; x < crop_.pixels.width; ++x) {
    vec3 sum(0);
    for (int k = 0; k < reduction_; ++k) sum += row_[x * reduction_ + k];
    crop_.pixels(x, y) += weight * sum;
  }
}

}  // namespace milkink
