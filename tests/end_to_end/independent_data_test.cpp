// Against other renderers' frames and other people's photographs, which do not share our simulator's mistakes.

#include <gtest/gtest.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "core/formats/material.h"
#include "core/formats/profile_csv.h"
#include "core/image/resize.h"
#include "core/optics/radius_curve.h"
#include "tests/support/harness.h"

namespace milkink {
namespace {

nlohmann::json build(const std::string& shoot, const Scratch& scratch) {
  return nlohmann::json::parse(run_milkink({"mapbuild", shared_data(shoot), "-o", scratch / "out", "--json"}).out);
}

TEST(IndependentData, SwirlGivesItsShapeAndRig) {
  SKIP_WITHOUT_SHARED_DATA();
  const Scratch scratch;
  const auto summary = build("swirl", scratch);
  EXPECT_NEAR(summary.at("wall_mm"), 8, 0.5);
  EXPECT_NEAR(summary.at("ink_start_deg"), 13.7, 0.05);
  const RadiusCurve outer = radius_curve_of(read_profile(scratch / "out/outer.csv"));
  const Profile truth = read_profile(shared_data("swirl/truth/outer.csv"));
  double miss_mm = 0;
  for (const dvec2 point : truth.points()) miss_mm += std::abs(outer.at(point.y).radius_mm - point.x);
  EXPECT_LT(miss_mm / static_cast<double>(truth.points().size()), 0.3);
}

TEST(IndependentData, BandsGiveTheirReflectanceAndTransmittance) {
  SKIP_WITHOUT_SHARED_DATA();
  const Scratch scratch;
  ASSERT_EQ(build("bands", scratch).at("status"), "built");
  const Material material = read_material(scratch / "out");
  const Image diffuse = resize(material.diffuse, {1, 24}), transmission = resize(material.transmission, {1, 24});
  std::ifstream truth(shared_data("bands/truth/bands.csv"));
  std::string line;
  std::getline(truth, line);
  dvec2 miss(0);
  int band = 0;
  for (dvec2 known; std::getline(truth, line) && std::sscanf(line.c_str(), "%*f,%*f,%lf,%lf", &known.x, &known.y) == 2;
       ++band) {
    miss += glm::abs(dvec2(diffuse(0, 22 - 3 * band).g, transmission(0, 22 - 3 * band).g) - known) / 8.0;
  }
  EXPECT_EQ(band, 8);
  EXPECT_LT(miss.x, 0.015);
  EXPECT_LT(miss.y, 0.03);
}

TEST(IndependentData, TheFountainsHandlesDoNotWidenIt) {
  SKIP_WITHOUT_SHARED_DATA();
  const Scratch scratch;
  const auto summary = build("real/fountain", scratch);
  EXPECT_NEAR(summary.at("step_deg"), -4, 0.05);
  // In the frames the belly's radius is 230 px and the neck's 80. The handles reach out to 300 beside both.
  const double px_per_mm = summary.at("focal_px").get<double>() / summary.at("distance_mm").get<double>();
  const RadiusCurve outer = radius_curve_of(read_profile(scratch / "out/outer.csv"));
  double neck_mm = HUGE_VAL;
  for (int percent = 65; percent < 90; ++percent)
    neck_mm = std::min(neck_mm, outer.at(outer.height_mm * percent / 100).radius_mm);
  EXPECT_NEAR(outer.max_radius_mm() * px_per_mm, 230, 8);
  EXPECT_NEAR(neck_mm * px_per_mm, 80, 8);
}

TEST(IndependentData, TheCanIsSeenFromAbove) {
  SKIP_WITHOUT_SHARED_DATA();
  const Scratch scratch;
  const auto summary = build("real/can", scratch);
  EXPECT_NEAR(summary.at("step_deg"), -5, 0.1);
  EXPECT_GT(summary.at("pitch_deg"), 12);
}

}  // namespace
}  // namespace milkink
