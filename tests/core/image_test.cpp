#include <gmock/gmock.h>

#include "core/base/files.h"
#include "core/base/random.h"
#include "core/image/colour.h"
#include "core/image/video.h"
#include "core/image/write.h"
#include "tests/core/ramp.h"
#include "tests/support/harness.h"

namespace milkink {
namespace {

using testing::HasSubstr;

std::string little_endian(const std::vector<int>& halves) {
  std::string bytes;
  for (const int half : halves) bytes += {static_cast<char>(half & 255), static_cast<char>(half >> 8)};
  return bytes;
}

/// A JPEG with an EXIF block that has an orientation, and an interoperability index such as "R98" or "R03".
std::string with_exif(const std::string& jpeg, int orientation, const std::string& index) {
  const std::string tiff =
      "II" + little_endian({42, 8, 0, 2, 0x112, 3, 1, 0, orientation, 0, 0x8769, 4, 1, 0, 38, 0, 0, 0}) +
      little_endian({1, 0xA005, 4, 1, 0, 56, 0, 0, 0}) + little_endian({1, 1, 2, 4, 0}) + index + std::string(5, '\0');
  return jpeg.substr(0, 2) + "\xFF\xE1" + '\0' + static_cast<char>(tiff.size() + 8) + "Exif" + std::string(2, '\0') +
         tiff + jpeg.substr(2);
}

TEST(Images, EveryFormatGivesTheSameCrops) {
  const Scratch scratch;
  for (const char* name : {"a.exr", "a.tif", "a.png", "a.jpg"}) {
    write_image(scratch / name, ramp(), {.deep = true, .jpeg_quality = 98});
    expect_crops_show(
        scratch / name, [](vec2 at) { return at; }, extension_of(name) == ".jpg" ? 0.02F : 0.002F);
  }
}

TEST(Images, CropsAreUprightInEveryOrientation) {
  const Scratch scratch;
  const std::string jpeg = encode_image(ramp(), ".jpg", {.jpeg_quality = 98});
  for (int orientation = 1; orientation <= 8; ++orientation) {
    const fs::path file = scratch / fmt::format("{}.jpg", orientation);
    write_file(file, with_exif(jpeg, orientation, "R98"));
    EXPECT_EQ(read_image_info(file).size, orientation < 5 ? ivec2(203, 131) : ivec2(131, 203));
    const auto stored = [&](vec2 at) {
      const float x = at.x, y = at.y;  // the table of the EXIF standard
      return std::array<vec2, 8>{{{x, y},
                                  {203 - x, y},
                                  {203 - x, 131 - y},
                                  {x, 131 - y},
                                  {y, x},
                                  {y, 131 - x},
                                  {203 - y, 131 - x},
                                  {203 - y, x}}}[orientation - 1];
    };
    expect_crops_show(file, stored, 0.02F);
  }
}

TEST(Images, TheExifTagAloneMeansAdobeRgb) {
  const Scratch scratch;
  const vec3 codes(0.5, 0.7, 0.3);
  const Image flat(16, 16, {linear_from_srgb(codes.r), linear_from_srgb(codes.g), linear_from_srgb(codes.b)});
  write_file(scratch / "a.jpg", with_exif(encode_image(flat, ".jpg", {.jpeg_quality = 100}), 1, "R03"));
  const vec3 adobe = glm::pow(codes, vec3(2.19921875));
  const vec3 expected(1.3983 * adobe.r - 0.3983 * adobe.g, adobe.g, 1.0429 * adobe.b - 0.0429 * adobe.g);
  EXPECT_LT(glm::distance(read_image(scratch / "a.jpg")(8, 8), expected), 0.012);
}

TEST(Images, AFileThatEndsEarlyIsAnError) {
  const Scratch scratch;
  Image noise(200, 200);
  Random random(1);
  for (vec3& pixel : noise.pixels) pixel = vec3(random.uniform());
  for (const char* extension : {".jpg", ".png", ".tif", ".exr"}) {
    const std::string bytes = encode_image(noise, extension);
    for (const size_t kept : {size_t{0}, size_t{30}, bytes.size() / 2}) {
      const fs::path file = scratch / fmt::format("cut{}", extension);
      write_file(file, bytes.substr(0, kept));
      EXPECT_THAT(error_of([&] { read_image(file); }), HasSubstr(file.string() + ": cannot be read")) << kept;
    }
  }
  EXPECT_THAT(error_of([&] { read_image_info(scratch / "cut.jpg"); }), HasSubstr("ends early"));
}

TEST(Images, AnAbsurdSizeIsRefusedUnread) {
  const Scratch scratch;
  std::string jpeg = encode_image(ramp(), ".jpg");
  jpeg.replace(jpeg.find("\xFF\xC0") + 5, 4, "\xF0\x01\xF0\x01");
  write_file(scratch / "huge.jpg", jpeg);
  EXPECT_THAT(error_of([&] { read_image(scratch / "huge.jpg"); }), HasSubstr("61441 by 61441"));
}

TEST(Images, APhotographIsNeverOverwritten) {
  const Scratch scratch;
  write_file(scratch / "IMG_0001.JPG", "a camera's own");
  EXPECT_THAT(error_of([&] { write_image(scratch / "IMG_0001.JPG", ramp()); }), HasSubstr("may be a photograph"));
  EXPECT_EQ(read_file(scratch / "IMG_0001.JPG", 1), "a camera's own");
  for (const char* name : {"a.png", "a.jpg", "a.exr", "a.tif"}) {
    write_image(scratch / name, ramp());
    EXPECT_EQ(error_of([&] { write_image(scratch / name, ramp()); }), "");
  }
}

TEST(Images, VideoKeepsItsColoursAndItsRotation) {
  const Scratch scratch;
  write_image(scratch / "a.png", ramp({200, 130}));
  const std::string flat = scratch / "flat.mp4", turned = scratch / "turned.mov";
  ASSERT_EQ(
      run_program({"ffmpeg", "-loop", "1", "-i", scratch / "a.png", "-frames:v", "7", "-vf",
                   "scale=out_color_matrix=bt709", "-colorspace", "bt709", "-pix_fmt", "yuv420p", "-crf", "5", flat})
          .status,
      0);
  ASSERT_EQ(run_program({"ffmpeg", "-i", flat, "-c", "copy", "-metadata:s:v", "rotate=90", turned}).status, 0);
  ASSERT_EQ(run_program({"ffmpeg", "-i", turned, "-frames:v", "1", scratch / "upright.png"}).status, 0);
  EXPECT_EQ(Video(flat).count_frames(), 7);
  const Crop crop = Video(flat).next()({Rect{150, 10, 20, 20}, 2});
  EXPECT_LT(glm::distance(sample(crop.pixels, crop.locate({160, 20})), ramp_at({160, 20})), 0.025);
  EXPECT_LT(glm::distance(Video(turned).next()({}).pixels(20, 30), read_image(scratch / "upright.png")(20, 30)), 0.03);
}

TEST(Images, CamerasOwnFilesCropAsTheyReadWhole) {
  SKIP_WITHOUT_SHARED_DATA();
  for (const char* name : {"progressive.jpg", "restart_markers.jpg", "rotated_by_exif.jpg", "colorchart.dng"}) {
    const fs::path file = shared_data("real/camera_files") / name;
    const Image whole = read_image(file);
    const Crop strip = read_crop(file, {Rect{whole.width / 2 + 3, 0, 21, whole.height}});
    float worst = 0;
    for (int y = 0; y < whole.height; ++y) {
      for (int x = 0; x < 21; ++x)
        worst = std::max(worst, glm::distance(strip.pixels(x, y), whole(strip.region.x + x, y)));
    }
    EXPECT_LT(worst, 1e-3) << name;
  }
}

}  // namespace
}  // namespace milkink
