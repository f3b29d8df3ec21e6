// opencv_columns OUT FRAME...: the peer that a user would script with OpenCV. It pastes each frame's centre column.

#include <opencv2/imgcodecs.hpp>

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  std::vector<cv::Mat> columns;
  for (int i = 2; i < argc; ++i) {
    const cv::Mat frame = cv::imread(argv[i]);
    columns.push_back(frame.col(frame.cols / 2).clone());
  }
  cv::Mat map;
  cv::hconcat(columns, map);
  return cv::imwrite(argv[1], map) ? 0 : 1;
}
