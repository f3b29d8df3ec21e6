// Our codecs against other programs': what those write, we must read, and the other way round.

#include <gmock/gmock.h>

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/image/codecs/jpeg_extract.h"
#include "core/image/colour.h"
#include "core/image/write.h"
#include "tests/core/ramp.h"
#include "tests/support/harness.h"

namespace milkink {
namespace {

using testing::HasSubstr;

/// Runs `program`, `before`, the words of `options` and then `after`.
std::string run(std::vector<std::string> before, std::string_view options, const std::vector<std::string>& after) {
  for (const std::string_view word : split(options, ' ')) {
    if (!word.empty()) before.emplace_back(word);
  }
  before.insert(before.end(), after.begin(), after.end());
  const Outcome outcome = run_program(before);
  EXPECT_EQ(outcome.status, 0) << options << outcome.err;
  return outcome.out;
}

TEST(Codecs, ReadWhatImageMagickWrites) {
  const Scratch scratch;
  write_image(scratch / "ramp.png", ramp(), {.deep = true});
  struct Case {
    const char *extension, *options;
    float tolerance;
  };
  for (const auto& [extension, options, tolerance] : std::initializer_list<Case>{
           {"png", "-depth 8", 0.01F},
           {"png", "-interlace PNG -alpha set -define png:color-type=6", 0.002F},
           {"png", "+dither -colors 255 -define png:color-type=3", 0.05F},
           {"tif", "-compress none", 0.002F},
           {"tif", "-compress none -define tiff:endian=msb", 0.002F},
           {"tif", "-compress none -interlace plane -depth 8", 0.01F},
           {"tif", "-compress none -define tiff:tile-geometry=32x48", 0.002F},
           {"tif", "-compress lzw -define tiff:rows-per-strip=7 -alpha set", 0.002F},
           {"tif", "-compress zip -interlace plane -define tiff:tile-geometry=64x16", 0.002F},
           {"tif", "-compress jpeg -colorspace YCbCr -depth 8 -quality 98", 0.03F},
           {"tif", "+dither -colors 255 -type palette -depth 8", 0.05F},
           {"tif", "-colorspace RGB -define quantum:format=floating-point -depth 32 -compress zip", 0.002F},
           {"tif", "-colorspace RGB -define quantum:format=floating-point -depth 16 -compress zip", 0.002F},
           {"tif", "-rotate -90 -orient RightTop", 0.002F},
           {"webp", "-define webp:lossless=true", 0.01F},
           {"heic", "-quality 95 -depth 8", 0.03F},
           {"hdr", "-colorspace RGB", 0.012F},
           {"bmp", "", 0.01F},
       }) {
    SCOPED_TRACE(options);
    const fs::path file = scratch / fmt::format("other.{}", extension);
    run({"convert", scratch / "ramp.png"}, options, {file});
    EXPECT_EQ(read_image_info(file).size, ramp().size());
    expect_crops_show(
        file, [](vec2 at) { return at; }, tolerance);
    const std::string bytes = read_file(file, 10);
    write_file(file, bytes.substr(0, bytes.size() / 2));
    if (file.extension() == ".hdr" || file.extension() == ".bmp") continue;  // no photograph is one of these
    EXPECT_THAT(error_of([&] { read_image(file); }), HasSubstr(file.string() + ": cannot be read"));
  }
}

TEST(Codecs, GreyFilesReadAsGrey) {
  const Scratch scratch;
  for (const char* name : {"grey.png", "grey.tif", "grey.jpg"}) {
    run({"convert"}, "-size 40x40 xc:gray(128) -type Grayscale", {scratch / name});
    EXPECT_LT(glm::distance(read_image(scratch / name)(20, 20), vec3(0.2159)), 1e-3) << name;
  }
}

TEST(Codecs, OtherProgramsReadWhatWeWrite) {
  const Scratch scratch;
  for (const char* name : {"a.png", "a.tif", "a.jpg"}) {
    write_image(scratch / name, Image(40, 30, {0.2159, 1, 0}), {.jpeg_quality = 100, .pixels_per_mm = 10});
    const std::string text = run({"convert", scratch / name}, "-units PixelsPerInch -format",
                                 {"%wx%h %[fx:round(resolution.x)] %[fx:round(50*r)] %[fx:round(50*g)]", "info:"});
    EXPECT_EQ(text, "40x30 254 25 50") << name;
  }
  // FFmpeg has an EXR codec of its own.
  write_image(scratch / "a.exr", ramp());
  run({"ffmpeg", "-i", scratch / "a.exr"}, "-compression rle", {scratch / "again.exr"});
  expect_crops_show(
      scratch / "again.exr", [](vec2 at) { return at; }, 0.002F);
}

/// Smooth at the left and all noise at the right, so that blocks have every length.
std::string grainy_pixmap(ivec2 size, Random& random) {
  std::string bytes = fmt::format("P6 {} {} 255\n", size.x, size.y);
  for (int i = 0; i < 3 * size.x * size.y; ++i) {
    const int x = i / 3 % size.x, y = i / 3 / size.x;
    bytes += static_cast<char>(i % 3 * y + random.uniform(0, 256) * square(square(1.0 * x / size.x)));
  }
  return bytes;
}

bool can_extract(const std::string& bytes) {
  jpeg_decompress_struct jpeg{};
  jpeg_error_mgr errors{};
  jpeg.err = jpeg_std_error(&errors);
  jpeg_create_decompress(&jpeg);
  jpeg_mem_src(&jpeg, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  jpeg_read_header(&jpeg, TRUE);
  jpeg_calc_output_dimensions(&jpeg);
  const std::string scan = bytes.substr(bytes.size() - jpeg.src->bytes_in_buffer) + std::string(kScanPadding, '\0');
  const bool can = extract_jpeg(jpeg, scan, {0, 0, 9, 60000}).has_value();
  jpeg_destroy_decompress(&jpeg);
  return can;
}

TEST(JpegExtracts, HaveExactlyThePixelsOfTheWhole) {
  const Scratch scratch;
  Random random(11);
  for (const char* options :
       {"-quality 93", "-quality 100 -sample 1x1", "-quality 30 -optimize", "-sample 2x1", "-sample 1x2 -restart 1",
        "-sample 4x1 -quality 98 -optimize -restart 5B", "-grayscale -sample 2x2 -restart 3B", "-rgb -quality 90"}) {
    const ivec2 size(random.uniform(300, 700), random.uniform(150, 250));
    write_file(scratch / "a.ppm", grainy_pixmap(size, random));
    const fs::path file = scratch / "a.jpg", progressive = scratch / "progressive.jpg";
    run({"cjpeg"}, options, {"-outfile", file, scratch / "a.ppm"});
    // The same coefficients, in a form that only libjpeg reads.
    run({"jpegtran"}, "-progressive", {"-outfile", progressive, file});
    ASSERT_TRUE(can_extract(read_file(file, 10))) << options;
    ASSERT_FALSE(can_extract(read_file(progressive, 10)));
    const auto landmarks = read_crop(file, {.reduction = 8}).landmarks;
    ASSERT_NE(landmarks, nullptr);
    for (int i = 0; i < 64; ++i) {
      const ivec2 corner(random.uniform(-10, size.x), random.uniform(-10, size.y));
      const ivec2 extent(random.uniform(1, 120), random.uniform(1, 200));
      const int reduction = 1 << i % 4;
      const Crop crop =
          read_crop(file, {Rect{corner.x, corner.y, extent.x, extent.y}, reduction, {}, i < 32 ? landmarks : nullptr});
      const Image whole = read_crop(progressive, {.reduction = reduction}).pixels;
      int unlike = 0;
      for (int y = 0; y < crop.pixels.height; ++y) {
        for (int x = 0; x < crop.pixels.width; ++x)
          unlike += crop.pixels(x, y) != whole(crop.region.x / reduction + x, crop.region.y / reduction + y) ? 1 : 0;
      }
      EXPECT_EQ(unlike, 0) << options << ", crop " << i;
    }
  }
}

TEST(JpegExtracts, LeaveDamageToBeReported) {
  const Scratch scratch;
  Random random(12);
  write_file(scratch / "a.ppm", grainy_pixmap({200, 200}, random));
  for (const char* options : {"", "-restart 1"}) {
    run({"cjpeg"}, options, {"-outfile", scratch / "a.jpg", scratch / "a.ppm"});
    std::string bytes = read_file(scratch / "a.jpg", 10);
    write_file(scratch / "a.jpg", bytes.erase(bytes.size() / 3, bytes.size() / 3));
    EXPECT_THAT(error_of([&] { read_crop(scratch / "a.jpg", {Rect{90, 0, 8, 200}}); }), HasSubstr("cannot be read"));
  }
}

}  // namespace
}  // namespace milkink
