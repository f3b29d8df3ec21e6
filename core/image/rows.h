#pragma once

// Pictures that are handled a row at a time, because whole they would take too much memory.

#include <functional>

#include "core/image/read.h"

namespace milkink {

/// A picture that makes any row when asked, on any thread.
struct ImageRows {
  ivec2 size{0};
  std::function<void(int y, vec3* row)> read;
};

/// The rows of an image, which must outlive them.
ImageRows rows_of(const Image& image);

/// A copy that is reduced by a whole factor, so that its longer side is at most `longest` pixels.
/// Rows are read once, in bands of at most `kBandRows` from the top, and `after_band(first, end)` is called after each.
Image reduced_copy(const ImageRows& rows, int longest, const std::function<void(int, int)>& after_band = {});
constexpr int kBandRows = 128;

/// Collects the full-size rows of a region, from the top, into a crop that is reduced by averaging.
class RowReducer {
 public:
  RowReducer(Rect region, int reduction);
  /// Where to put the next row's pixels. Call `keep()` when they are there.
  vec3* next_row();
  void keep();
  Crop finish() { return std::move(crop_); }

 private:
  Rect region_;
  int reduction_, rows_ = 0;
  std::vector<vec3> row_;
  Crop crop_;
};

}  // namespace milkink
