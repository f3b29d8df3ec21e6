#include <gtest/gtest.h>
#include <tiffio.h>

#include <array>

#include "core/image/read.h"
#include "datasets/truth.h"
#include "mapbuild/build.h"
#include "tests/support/small_shoot.h"

namespace milkink {
namespace {

/// What a 14-bit Bayer sensor would store. Its reading of white is always the same, but the file records the camera's
/// guess, which is off by `tint`.
void write_dng(const fs::path& path, const Image& light, float tint) {
  constexpr std::array<float, 3> kNeutral = {0.5F, 1, 0.7F};
  constexpr float kBlack = 512;
  constexpr uint32_t kWhite = 16383;
  constexpr std::array<uint8_t, 4> kPattern = {0, 1, 1, 2}, kVersion = {1, 4, 0, 0};
  constexpr std::array<uint16_t, 2> kPatternSize = {2, 2};
  std::array<float, 9> camera_from_xyz = {3.2406F, -1.5372F, -0.4986F, -0.9689F, 1.8758F,
                                          0.0415F, 0.0557F,  -0.2040F, 1.0570F};
  for (size_t i = 0; i < 9; ++i) camera_from_xyz[i] *= kNeutral[i / 3];
  const std::array<float, 3> guess = {kNeutral[0] * tint, 1, kNeutral[2] / tint};

  TIFF* tiff = TIFFOpen(path.c_str(), "w");
  ASSERT_NE(tiff, nullptr);
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, light.width);
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, light.height);
  TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, light.height);
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 16);
  TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, 1);
  TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_CFA);
  TIFFSetField(tiff, TIFFTAG_MAKE, "milkink");
  TIFFSetField(tiff, TIFFTAG_MODEL, "simulator");
  TIFFSetField(tiff, TIFFTAG_DNGVERSION, kVersion.data());
  TIFFSetField(tiff, TIFFTAG_CFAREPEATPATTERNDIM, kPatternSize.data());
  TIFFSetField(tiff, TIFFTAG_CFAPATTERN, 4, kPattern.data());
  TIFFSetField(tiff, TIFFTAG_BLACKLEVEL, 1, &kBlack);
  TIFFSetField(tiff, TIFFTAG_WHITELEVEL, 1, &kWhite);
  TIFFSetField(tiff, TIFFTAG_COLORMATRIX1, 9, camera_from_xyz.data());
  TIFFSetField(tiff, TIFFTAG_CALIBRATIONILLUMINANT1, 21);  // D65
  TIFFSetField(tiff, TIFFTAG_ASSHOTNEUTRAL, 3, guess.data());
  std::vector<uint16_t> row(light.width);
  for (int y = 0; y < light.height; ++y) {
    for (int x = 0; x < light.width; ++x) {
      const int channel = kPattern[2 * (y % 2) + x % 2];
      const float filled = std::clamp(light(x, y)[channel] * kNeutral[channel], 0.0F, 1.0F);
      row[x] = static_cast<uint16_t>(std::lround(kBlack + filled * (kWhite - kBlack)));
    }
    TIFFWriteScanline(tiff, row.data(), y, 0);
  }
  TIFFClose(tiff);
}

TEST(Raw, IsDevelopedToTheLightThatMetTheSensor) {
  const Scratch scratch;
  const vec3 light(0.61F, 0.18F, 0.02F);
  write_dng(scratch / "patch.dng", Image(96, 64, light), 1);
  for (const int reduction : {1, 2, 8}) {
    const Crop crop = read_crop(scratch / "patch.dng", {.reduction = reduction});
    ASSERT_EQ(crop.pixels.size(), ivec2(96, 64) / reduction);
    EXPECT_LT(glm::distance(crop.pixels(5, 4), light), 0.002) << reduction;
  }
}

TEST(Raw, AShootOfPairsWithAWanderingWhiteBalanceGivesItsKnownMaps) {
  const SmallShoot shoot(small_rig(44));
  for (const char* pass : {"milk", "ink"}) {
    for (int i = 1; i <= 24; ++i) {
      fs::path frame = shoot.path() / pass / fmt::format("{:04}.jpg", i);
      const Image light = read_image(frame);
      fs::resize_file(frame, 100);  // so that only the RAW can have been used
      write_dng(frame.replace_extension(".DNG"), light, 1 + 0.1F * static_cast<float>((i - 1) % 4));
    }
  }
  build_material(shoot.path(), shoot.material(), {});
  const Departure departure = departure_from(shoot.simulator.truth(), read_material(shoot.material()));
  EXPECT_LT(departure.profile_mm, 0.3);
  EXPECT_LT(std::abs(departure.wall_mm), 0.5);
  EXPECT_LT(departure.diffuse, 0.015);
  EXPECT_LT(departure.transmission, 0.03);
}

}  // namespace
}  // namespace milkink
