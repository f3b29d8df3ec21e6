#include "mapbuild/layer_floor.h"

#include <opencv2/imgproc.hpp>

namespace milkink {
namespace {

enum class Row {
  kLayer,
  kBare,  // plain milk through colourless glass: from the side, or its underside through the base
  kBase,  // plain, and alike in both passes
};

std::vector<double> row_sizes(const cv::Mat& map) {
  std::vector<double> sizes(map.rows);
  for (int y = 0; y < map.rows; ++y) sizes[y] = cv::norm(map.row(y), cv::NORM_L1) / (3 * map.cols);
  return sizes;
}

std::vector<Row> sort_rows(const std::array<cv::Mat, 2>& drafts) {
  cv::Mat around;
  cv::blur(drafts[0], around, {drafts[0].cols / 24, 1});
  const std::vector<double> differences = row_sizes(drafts[0] - drafts[1]);
  std::vector<double> patterns = row_sizes(drafts[0] - around);
  // An edge that stands still inside the base is unwrapped as a few rows of saw teeth, which are no pattern.
  const cv::Mat column(patterns);
  cv::morphologyEx(column, column, cv::MORPH_OPEN, cv::Mat::ones(5, 1, CV_8U));
  const double difference = std::max(0.4 * median(differences), 0.03), pattern = 0.4 * median(patterns);
  std::vector<Row> rows(patterns.size(), Row::kLayer);
  for (int y = 0; y < std::ssize(rows); ++y) {
    const cv::Scalar milk = cv::mean(drafts[0].row(y));
    const auto [least, most] = std::minmax({milk[0], milk[1], milk[2]});
    if (patterns[y] > pattern) continue;
    rows[y] = differences[y] <= difference ? Row::kBase : least > 0.85 * most ? Row::kBare : Row::kLayer;
  }
  return rows;
}

}  // namespace

double layer_floor_mm(const std::array<cv::Mat, 2>& drafts, const Layout& layout) {
  const std::vector<Row> rows = sort_rows(drafts);
  const int count = layout.rows(), run = std::max(count / 80, 1);
  // The base may mirror a scrap of the layer, so look for where the layer ends, from above.
  int end = count;
  for (int y = count * 4 / 5, missing = 0; y < count && end == count; ++y) {
    missing = rows[y] == Row::kBase ? missing + 1 : 0;
    if (missing >= run && 2 * std::count(rows.begin() + y, rows.end(), Row::kLayer) < count - y) end = y + 1 - missing;
  }
  // The milk's underside is a thin band. A wider one is a clear part of the wall.
  int top = end;
  while (top > 0 && rows[top - 1] != Row::kLayer) --top;
  if (end - top < count / 12 && count - top >= run) end = top;
  return end == count ? 0 : std::max(layout.outer_y_mm[end - 1], 0.0);
}

}  // namespace milkink
