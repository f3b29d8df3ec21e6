// large_shoot FOLDER FRAMES: a shoot of 24 MP JPEGs. The simulator's small frames are enlarged, and given the grain
// that makes a camera's files as large, and as slow to decode, as they are.

#include <cstdio>
// jpeglib.h needs FILE, so it comes second.
#include <jpeglib.h>

#include <opencv2/imgproc.hpp>

#include "core/base/parallel.h"
#include "core/image/colour.h"
#include "datasets/simulator.h"

namespace milkink {
namespace {

constexpr int kZoom = 8;

void write_jpeg(const fs::path& path, cv::Mat3b& pixels) {
  FILE* file = std::fopen(path.c_str(), "wb");
  if (file == nullptr) throw Error("{}: cannot be written.", path);
  jpeg_compress_struct jpeg{};
  jpeg_error_mgr errors{};
  jpeg.err = jpeg_std_error(&errors);
  jpeg_create_compress(&jpeg);
  jpeg_stdio_dest(&jpeg, file);
  jpeg.image_width = pixels.cols;
  jpeg.image_height = pixels.rows;
  jpeg.input_components = 3;
  jpeg.in_color_space = JCS_RGB;
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, 93, TRUE);
  jpeg_start_compress(&jpeg, TRUE);
  for (int y = 0; y < pixels.rows; ++y) {
    JSAMPROW row = pixels.ptr(y);
    jpeg_write_scanlines(&jpeg, &row, 1);
  }
  jpeg_finish_compress(&jpeg);
  jpeg_destroy_compress(&jpeg);
  std::fclose(file);
}

void shoot(const fs::path& folder, int frames) {
  const Simulator simulator({.size_px = {500, 750}, .noise = 0});
  const cv::Size size(500 * kZoom, 750 * kZoom);
  cv::Mat grain(size.height + 256, size.width, CV_8SC3);
  cv::randn(grain, cv::Scalar::all(0), cv::Scalar::all(5));
  for (const Liquid liquid : {Liquid::kMilk, Liquid::kInk}) {
    const fs::path pass = folder / (liquid == Liquid::kMilk ? "milk" : "ink");
    fs::create_directories(pass);
    parallel_for(frames, [&](int i) {
      const Image light =
          simulator.photograph({.liquid = liquid, .table_deg = 360.0 * i / frames, .serial = static_cast<uint64_t>(i)});
      cv::Mat3b small(light.height, light.width);
      for (size_t k = 0; k < light.pixels.size() * 3; ++k)
        small.data[k] =
            cv::saturate_cast<uint8_t>(255 * srgb_from_linear(light.pixels[k / 3][static_cast<int>(k % 3)]));
      thread_local cv::Mat3b large;
      cv::resize(small, large, size);
      auto* samples = large.ptr<uint8_t>();
      const auto* noise = grain.ptr<int8_t>(i * 37 % 256);
      for (size_t k = 0, count = large.total() * 3; k < count; ++k)
        samples[k] = static_cast<uint8_t>(std::clamp(samples[k] + noise[k], 0, 255));
      write_jpeg(pass / fmt::format("{:04}.jpg", i + 1), large);
    });
  }
  ShootSettings settings = simulator.settings();
  *settings.camera.focal_px *= kZoom;
  Rect& card = *settings.card.rect_px;
  card = {card.x * kZoom, card.y * kZoom, card.width * kZoom, card.height * kZoom};
  write_shoot_settings(folder, settings);
}

}  // namespace
}  // namespace milkink

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  milkink::shoot(argv[1], std::stoi(argv[2]));
}
