#include <gmock/gmock.h>
#include <lcms2.h>

#include "calibration/charts/colour.h"
#include "calibration/charts/flat.h"
#include "core/image/colour.h"
#include "core/image/resize.h"
#include "core/image/write.h"
#include "tests/calibration_charts/synthetic.h"
#include "tests/support/harness.h"

namespace milkink {
namespace {

using testing::HasSubstr;

const mat3 kSeenFromTrue(0.80, 0.10, 0.02, 0.22, 0.74, 0.12, 0.05, 0.08, 0.50);

Image photograph_chart(double roll, float exposure) {
  const ChartColours colours = chart_reference(false);
  Sheet sheet{Image(320, 220, vec3(0.015F)), 1};
  for (int i = 0; i < kChartPatches; ++i) {
    for (int y = 0; y < 42; ++y) {
      for (int x = 0; x < 42; ++x) sheet.print(14 + i % 6 * 50 + x, 14 + i / 6 * 50 + y) = colours[i];
    }
  }
  sheet.axes = camera_orientation(0.2, -0.15, roll);
  Image image = photograph_sheet(sheet, {{1000, {400, 300}}, {30, 0, 800}, camera_orientation(0, 0, 0)}, {800, 600});
  for (vec3& pixel : image.pixels) pixel = exposure * (kSeenFromTrue * pixel);
  return image;
}

TEST(Colour, ReferenceAgreesWithLittleCms) {
  cmsHPROFILE lab = cmsCreateLab4Profile(nullptr), srgb = cmsCreate_sRGBProfile();
  cmsHTRANSFORM convert = cmsCreateTransform(lab, TYPE_Lab_DBL, srgb, TYPE_RGB_FLT, INTENT_RELATIVE_COLORIMETRIC, 0);
  for (const auto& [patch, value] :
       {std::pair{6, cmsCIELab{62.73, 35.83, 56.50}}, std::pair{12, cmsCIELab{28.37, 15.42, -49.80}}}) {
    vec3 coded;
    cmsDoTransform(convert, &value, &coded, 1);
    for (int c = 0; c < 3; ++c) EXPECT_NEAR(chart_reference(false)[patch][c], linear_from_srgb(coded[c]), 5e-4);
  }
  cmsDeleteTransform(convert);
  cmsCloseProfile(lab);
  cmsCloseProfile(srgb);
}

TEST(Colour, UndoesAKnownMatrixHoweverTheChartIsTurnedAndExposed) {
  const Scratch scratch;
  for (const auto& [roll, exposure] : {std::pair{0.0, 1.0F}, std::pair{1.7, 0.1F}, std::pair{3.3, 1.5F}}) {
    write_image(scratch / "chart.tif", photograph_chart(roll, exposure));
    const ColourFit fit = fit_colour(scratch / "chart.tif", chart_reference(false), {});
    EXPECT_LT(fit.max_delta_e, 0.2) << roll;
    EXPECT_GT(fit.mean_delta_e_before, 3);
    EXPECT_EQ(fit.clipped, exposure > 1 ? std::vector{18} : std::vector<int>());
    const mat3 both = fit.calibration.true_from_seen * kSeenFromTrue / luminance(kSeenFromTrue * vec3(1));
    for (int i = 0; i < 9; ++i) EXPECT_NEAR(both[i / 3][i % 3], i % 4 == 0 ? 1 : 0, 0.01);
  }
}

TEST(Colour, RefusesAPictureWithNoChart) {
  const Scratch scratch;
  for (const int side : {1, 300}) {
    write_image(scratch / "wall.png", Image(side, side, vec3(0.4F)));
    EXPECT_THAT(error_of([&] { fit_colour(scratch / "wall.png", chart_reference(false), {}); }),
                HasSubstr("shows no ColorChecker"));
  }
}

constexpr ivec2 kFrame(600, 400), kHot(331, 207);

/// An even scene through a lens with coloured fall-off, on a sensor with a glow and one hot pixel.
Image expose(vec3 scene, uint64_t seed, float noise = 0.002F) {
  Image image(kFrame.x, kFrame.y);
  Random random(seed);
  for (int y = 0; y < kFrame.y; ++y) {
    for (int x = 0; x < kFrame.x; ++x) {
      const float off_centre = square(glm::length((vec2(x, y) + 0.5F - vec2(kFrame) / 2.0F) / 360.0F));
      image(x, y) = scene * (1.0F - vec3(0.4, 0.35, 0.3) * off_centre) + 0.01F + 2e-5F * static_cast<float>(x) +
                    noise * random.normal();
    }
  }
  image(kHot.x, kHot.y).g += 0.2F;
  return image;
}

TEST(Flat, EvensOutAnyCropAtAnyResolutionAfterARoundTrip) {
  const Scratch scratch;
  std::vector<fs::path> darks, flats;
  for (int i = 0; i < 3; ++i) {
    write_image(darks.emplace_back(scratch / fmt::format("dark{}.tif", i)), expose(vec3(0), i));
    write_image(flats.emplace_back(scratch / fmt::format("flat{}.tif", i)), expose(vec3(0.6, 0.5, 0.4), 9 + i));
  }
  const DarkFit dark = fit_dark(darks);
  ASSERT_EQ(dark.dark.hot_pixels.size(), 1);
  EXPECT_EQ(dark.dark.hot_pixels[0].at, kHot);
  EXPECT_NEAR(dark.residual, 0.002 / std::sqrt(3), 1e-4);
  const FlatFit flat = fit_flat(flats, dark.dark);
  EXPECT_NEAR(flat.least_response, 0.61, 0.01);
  write_calibration(scratch / "c.toml", {.flat = flat.flat, .dark = dark.dark});
  const Calibration calibration = read_calibration(scratch / "c.toml");

  const Image frame = expose(vec3(0.3F), 0, 0);
  for (const Rect region : {Rect{0, 0, 600, 400}, Rect{328, 100, 4, 280}, Rect{480, 12, 100, 60}}) {
    Image crop(region.width, region.height);
    for (int y = 0; y < crop.height; ++y) std::copy_n(&frame(region.x, region.y + y), crop.width, &crop(0, y));
    for (const int reduction : {1, 4}) {
      Image pixels = resize(crop, crop.size() / reduction);
      apply_calibration(calibration, pixels, region);
      float worst = 0;
      for (const vec3 pixel : pixels.pixels) worst = std::max(worst, max_channel(glm::abs(pixel - 0.3F)));
      EXPECT_LT(worst, 0.006) << region.x << " reduced by " << reduction;
    }
  }
  EXPECT_THAT(error_of([&] { check_calibration_fits(calibration, {400, 600}, "c.toml"); }), HasSubstr("600x400"));
}

TEST(Flat, RefusesWhatIsNotFlatOrNotDark) {
  const Scratch scratch;
  const fs::path path = scratch / "a.png";
  const auto error_for = [&](const Image& image) {
    write_image(path, image);
    return error_of([&] { fit_flat({path}, {}); });
  };
  EXPECT_THAT(error_for(expose(vec3(1.2F), 1)), HasSubstr("is clipped"));
  EXPECT_THAT(error_for(expose(vec3(0), 1)), HasSubstr("too dark"));
  EXPECT_THAT(error_for(photograph_chart(0, 1)), HasSubstr("shows detail"));
  EXPECT_THAT(error_of([&] { fit_dark({path}); }), HasSubstr("not a dark frame"));
}

}  // namespace
}  // namespace milkink
