#include "mapbuild/build.h"

#include <gmock/gmock.h>

#include "core/base/files.h"
#include "core/base/parallel.h"
#include "core/image/resize.h"
#include "core/image/write.h"
#include "datasets/truth.h"
#include "mapbuild/verify.h"
#include "tests/support/small_shoot.h"

namespace milkink {
namespace {

using testing::Contains, testing::HasSubstr;

/// Builds the shoot, expects the true material, and returns the build's notes.
std::vector<std::string> expect_truth(const SmallShoot& shoot, double slack = 1) {
  const BuildResult result = build_material(shoot.path(), shoot.material(), {});
  const Material material = read_material(shoot.material());
  const Departure departure = departure_from(shoot.simulator.truth(), material);
  EXPECT_LT(departure.profile_mm, 0.3 * slack);
  EXPECT_LT(std::abs(departure.wall_mm), 0.5 * slack);
  EXPECT_LT(departure.diffuse, 0.015 * slack);
  EXPECT_LT(departure.transmission, 0.03 * slack);
  const double floor_mm = shoot.simulator.truth().layer.points()[0].y;
  EXPECT_NEAR(material.layer.points()[0].y, floor_mm, 1.5 * slack) << "the clear base is no part of the layer";
  float most = 0;
  for (size_t i = 0; i < material.diffuse.pixels.size(); ++i)
    most = std::max(most, (material.diffuse.pixels[i] + material.transmission.pixels[i]).g);
  EXPECT_LE(most, 1.001) << "the maps must conserve energy";
  return result.findings.notes;
}

class EveryShape : public testing::TestWithParam<int> {};

TEST_P(EveryShape, GivesItsKnownMaps) {
  SimulatorOptions options = small_rig(20 + GetParam(), static_cast<VesselShape>(GetParam()));
  if (options.vessel.shape == VesselShape::kBowl) {
    options.size_px = {360, 260};
    options.vessel.height_mm = 80;
  }
  options.lamp_azimuth_deg *= GetParam() % 2 == 0 ? 1 : -1;
  expect_truth(SmallShoot(options, even_angles(24, GetParam() < 3 ? 360 : -360)));
}

INSTANTIATE_TEST_SUITE_P(Build, EveryShape, testing::Range(0, 6));

TEST(Build, StainedGlassThatIsBlackOverInkBuildsAgainstADarkBackdrop) {
  SimulatorOptions options = small_rig(43, VesselShape::kGourd);
  options.backdrop = 0.03F;
  Material stained = resolvable_vessel(options);
  stained.diffuse = Image(stained.diffuse.width, stained.diffuse.height, vec3(0.004F));
  EXPECT_THAT(expect_truth(SmallShoot(options, stained, even_angles(30))), Contains(HasSubstr("ink shows no pattern")));
}

TEST(Build, AClearLowerWallIsNotTakenForTheBase) {
  const SimulatorOptions options = small_rig(45, VesselShape::kTumbler);
  Material vessel = resolvable_vessel(options);
  for (size_t i = vessel.diffuse.pixels.size() * 7 / 10; i < vessel.diffuse.pixels.size(); ++i)
    vessel.diffuse.pixels[i] = vec3(0), vessel.transmission.pixels[i] = vec3(1);
  const SmallShoot shoot(options, vessel, even_angles(24));
  build_material(shoot.path(), shoot.material(), {});
  // With no pattern to end, the milk's underside passes for a little more wall.
  EXPECT_NEAR(read_material(shoot.material()).layer.points()[0].y, vessel.layer.points()[0].y, 3);
}

TEST(Build, SwappedPassesAreCorrected) {
  const SmallShoot shoot(small_rig(30));
  build_material(shoot.path(), shoot.material(), {});
  const vec3 straight = resize(read_material(shoot.material()).transmission, {1, 1})(0, 0);
  fs::rename(shoot.path() / "milk", shoot.path() / "was milk");
  fs::rename(shoot.path() / "ink", shoot.path() / "milk");
  fs::rename(shoot.path() / "was milk", shoot.path() / "ink");
  EXPECT_THAT(build_material(shoot.path(), shoot.material(), {}).findings.notes, Contains(HasSubstr("swapped")));
  EXPECT_LT(glm::distance(resize(read_material(shoot.material()).transmission, {1, 1})(0, 0), straight), 0.01);
}

TEST(Build, ABumpedCameraIsCorrected) {
  const SmallShoot shoot(small_rig(31));
  for (int i = 0; i < 24; ++i) {
    const Shot shot{.liquid = Liquid::kInk,
                    .table_deg = 15.0 * i,
                    .serial = static_cast<uint64_t>(i),
                    .bump_px = i < 10 ? dvec2(0, -3.4) : dvec2(6.3, 2.6)};
    write_image(shoot.path() / fmt::format("ink/{:04}.jpg", i + 1), shoot.simulator.photograph(shot),
                {.jpeg_quality = 95});
  }
  const std::vector<std::string> notes = expect_truth(shoot);
  EXPECT_THAT(notes, Contains(HasSubstr("moved by 3 px before " + (shoot.path() / "ink/0001.jpg").string())));
  EXPECT_THAT(notes, Contains(HasSubstr("moved by 9 px before " + (shoot.path() / "ink/0011.jpg").string())));
}

TEST(Build, AHighlightOnTheCentreLineIsRejected) {
  SimulatorOptions options = small_rig(32);
  options.lamp_azimuth_deg = 1;
  const SmallShoot shoot(options, even_angles(36));
  EXPECT_THAT(expect_truth(shoot), Contains(HasSubstr("move the lamp")));
  const Image rows = resize(read_material(shoot.material()).diffuse, {1, 100});
  for (int y = 10; y < 90; ++y) EXPECT_LT(rows(0, y).g, 0.3) << "row " << y;
}

TEST(Build, FramesBetweenTheKeysFindTheirOwnPlace) {
  std::vector<double> angles = even_angles(130);
  angles.erase(angles.begin() + 41);
  angles.insert(angles.begin() + 90, angles[90]);
  SimulatorOptions options = small_rig(33);
  options.flicker = 0.08;
  expect_truth(SmallShoot(options, angles, even_angles(24)));
}

TEST(Build, GlassOutOfRoundStaysInRegister) {
  SimulatorOptions options = small_rig(34);
  options.oval = 0.015;
  expect_truth(SmallShoot(options, even_angles(30)), 1.3);
}

TEST(Build, WithNoCardOrLampTheResultIsRelativeAndClose) {
  const SmallShoot shoot(small_rig(35));
  write_file(shoot.path() / "shoot.toml", "[vessel]\nheight_mm = 130\n");
  EXPECT_THAT(expect_truth(shoot, 2.5), Contains(HasSubstr("relative")));
  EXPECT_EQ(read_material(shoot.material()).made["brightness"], "relative");
}

TEST(Build, TheClassicRecipeIsExactAndOneColumnAFrameIsTheCentreColumn) {
  SimulatorOptions options = small_rig(36, VesselShape::kTumbler);
  options.misalignment = options.flicker = options.pitch_deg = 0;
  const SmallShoot shoot(options);
  build_material(shoot.path(), shoot.material(),
                 {.recipe = Recipe::kClassic, .width = 24, .height = 280, .seam_deg = 0});
  const Material material = read_material(shoot.material());
  const Image milk = read_image(shoot.material() / "rollout_milk.exr"),
              ink = read_image(shoot.material() / "rollout_ink.exr");
  for (size_t i = 0; i < milk.pixels.size(); ++i) {
    const vec3 filled = glm::min(milk.pixels[i], 1.0F), alone = glm::min(ink.pixels[i], 1.0F);
    ASSERT_EQ(material.diffuse.pixels[i], alone);
    ASSERT_LT(glm::distance(material.transmission.pixels[i], glm::max(filled - alone, 0.0F)), 1e-3);
    ASSERT_LT(glm::distance(material.reflection.pixels[i], glm::min(filled / 0.85F, 1.0F)), 1e-3);
  }
  // The table turns right, so the frames fill the map from right to left.
  const Profile& layer = material.layer;
  const auto row = static_cast<float>(280 * (layer.points().back().y - shoot.simulator.camera().eye.y) /
                                      (layer.points().back().y - layer.points()[0].y));
  double miss = 0;
  for (int frame = 0; frame < 24; ++frame) {
    const Image photograph = read_image(shoot.path() / fmt::format("milk/{:04}.jpg", frame + 1));
    miss += glm::distance(sample(milk, {wrap(-frame, 24) + 0.5, row}), sample(photograph, {120, 180})) / 24;
  }
  EXPECT_LT(miss, 0.06);
}

TEST(Build, IsTheSameOnAnyThreadCountAndVerifies) {
  const SmallShoot shoot(small_rig(37));
  build_material(shoot.path(), shoot.material(), {.seam_deg = 40});
  set_thread_count(1);
  build_material(shoot.path(), shoot.scratch / "alone", {.seam_deg = 40});
  set_thread_count(0);
  Material material = read_material(shoot.material());
  EXPECT_TRUE(material.transmission.pixels == read_material(shoot.scratch / "alone").transmission.pixels);

  EXPECT_LT(verify_material(shoot.path(), shoot.material()).mean_delta_e, 2.5);
  for (vec3& texel : material.transmission.pixels) texel *= 0.7F;
  write_material(shoot.material(), material);
  EXPECT_GT(verify_material(shoot.path(), shoot.material()).passes[0].mean_delta_e, 6);
}

TEST(Build, TheSamePicturesGiveTheSameMapsInAnotherFormat) {
  const SmallShoot shoot(small_rig(39), even_angles(24), {0});
  for (const auto& frame : fs::directory_iterator(shoot.path() / "milk")) {
    write_image(shoot.scratch / "tiffs" / frame.path().filename().replace_extension(".TIF"), read_image(frame.path()));
  }
  build_material(shoot.path() / "milk", shoot.material(), {.width = 120, .height = 70});
  build_material(shoot.scratch / "tiffs", shoot.scratch / "other", {.width = 120, .height = 70});
  const Image first = read_material(shoot.material()).diffuse, second = read_material(shoot.scratch / "other").diffuse;
  for (size_t i = 0; i < first.pixels.size(); ++i) ASSERT_LT(glm::distance(first.pixels[i], second.pixels[i]), 0.01);
}

TEST(Build, AgainLosesNothingOfTheUsers) {
  const SmallShoot shoot(small_rig(38));
  EXPECT_THAT(error_of([&] { build_material(shoot.path(), shoot.path(), {}); }), HasSubstr("has other files"));
  build_material(shoot.path(), shoot.material(), {.draft = true});
  EXPECT_TRUE(build_material(shoot.path(), shoot.material(), {.draft = true}).skipped);
  Material material = read_material(shoot.material());
  material.backlight = 0.9;
  write_material(shoot.material(), material);
  write_file(shoot.material() / "mine/notes.txt", "keep");

  const std::string frame = read_file(shoot.path() / "ink/0005.jpg", 1);
  write_file(shoot.path() / "ink/0005.jpg", frame.substr(0, frame.size() / 2));
  EXPECT_THAT(error_of([&] { build_material(shoot.path(), shoot.material(), {}); }),
              HasSubstr("0005.jpg: cannot be read as a picture: the file ends early"));
  EXPECT_THAT(read_material(shoot.material()).made["size"], HasSubstr("draft"));

  fs::remove(shoot.path() / "ink/0005.jpg");
  EXPECT_FALSE(build_material(shoot.path(), shoot.material(), {}).skipped);
  EXPECT_EQ(read_material(shoot.material()).backlight, 0.9);
  EXPECT_EQ(read_file(shoot.material() / "mine/notes.txt", 1), "keep");
}

}  // namespace
}  // namespace milkink
