#include <gmock/gmock.h>

#include "core/base/files.h"
#include "core/formats/frame_files.h"
#include "core/formats/frame_stream.h"
#include "core/formats/material.h"
#include "core/formats/profile_csv.h"
#include "core/image/write.h"
#include "tests/support/harness.h"

namespace milkink {
namespace {

using testing::ElementsAre, testing::HasSubstr;

std::vector<std::string> frames_among(const std::vector<std::string>& names) {
  const Scratch scratch;
  for (const std::string& name : names) write_file(scratch / name, "x");
  std::vector<std::string> found;
  for (const fs::path& file : list_frame_files(scratch.path())) found.push_back(file.filename());
  return found;
}

void write_frames(const fs::path& folder, int count) {
  for (int i = 0; i < count; ++i) write_image(folder / fmt::format("{}.png", i), Image(16, 12, vec3(0.5)));
}

TEST(Profiles, ReadAsSpreadsheetsSaveThem) {
  for (const char* text : {"r_mm,y_mm\n45.5,0\n40,160\n", "\xEF\xBB\xBFR_MM;Y_MM\r\n45,5;0\r\n;\r\n40;160\r\n",
                           "My vase,\n\ny (mm),r (mm),\n0,\"45,5\",\n160,40,\n",
                           "r_mm\ty_mm\nmm\tmm\n 45.5\t0\n4e1\t160", "r_mm  y_mm\r45.5  0\r40 160\r"}) {
    EXPECT_THAT(parse_profile(text, "p.csv").points(), ElementsAre(dvec2(45.5, 0), dvec2(40, 160))) << text;
  }
}

TEST(Profiles, AmbiguityIsAnErrorAtItsLine) {
  EXPECT_THAT(error_of([] { parse_profile("r_mm,y_mm\n45,0\n45,5,160\n", "p.csv"); }), HasSubstr("p.csv:3"));
  EXPECT_THAT(error_of([] { parse_profile("r_mm,y_mm\n45,0\n#VALUE!,80\n45,160\n", "p.csv"); }), HasSubstr("p.csv:3"));
  EXPECT_THAT(error_of([] { parse_profile("45,0\n45,160\n", "p.csv"); }), HasSubstr("no header"));
  EXPECT_THAT(error_of([] { parse_profile("r_mm,y_mm\n45,0\n45,0\n", "p.csv"); }), HasSubstr("two different points"));
}

TEST(Frames, ComeInTheOrderTaken) {
  EXPECT_THAT(frames_among({"é 10.png", "é 5.PNG", "._é 5.png", "Thumbs.db", "é 5.xmp"}),
              ElementsAre("é 5.PNG", "é 10.png"));
  EXPECT_THAT(frames_among({"IMG_0001.JPG", "IMG_0002.JPG", "IMG_9998.JPG", "IMG_9999.JPG"}),
              ElementsAre("IMG_9998.JPG", "IMG_9999.JPG", "IMG_0001.JPG", "IMG_0002.JPG"));
  EXPECT_THAT(frames_among({"a_0000.jpg", "a_3000.jpg", "a_6000.jpg", "a_9000.jpg"}),
              ElementsAre("a_0000.jpg", "a_3000.jpg", "a_6000.jpg", "a_9000.jpg"));
}

TEST(Frames, APairCountsOnceAndAllAreOfOneKind) {
  EXPECT_THAT(frames_among({"1.CR2", "1.JPG", "2.CR2", "2.JPG"}), ElementsAre("1.CR2", "2.CR2"));
  EXPECT_THAT(frames_among({"1.CR2", "1.JPG", "2.JPG"}), ElementsAre("1.JPG", "2.JPG"));
  EXPECT_THAT(error_of([] { frames_among({"1.CR2", "2.JPG"}); }), HasSubstr("one is RAW"));
}

TEST(Shoots, BrokenOnesNameTheFileAndTheRemedy) {
  const Scratch shoot;
  const auto problem = [&] { return error_of([&] { open_shoot(shoot.path()); }); };
  EXPECT_THAT(problem(), HasSubstr("has no pictures"));
  write_frames(shoot / "Milk", 8);
  EXPECT_THAT(problem(), HasSubstr("ink: is missing"));
  fs::create_directory(shoot / "INK");
  EXPECT_THAT(problem(), HasSubstr("INK: has no pictures"));
  write_frames(shoot / "INK", 8);
  EXPECT_EQ(problem(), "");
  write_image(shoot / "INK/0.png", Image(12, 16));
  EXPECT_THAT(problem(), HasSubstr("0.png: is 12x16, but most frames are 16x12"));
}

TEST(Shoots, BracketsMergeToTheTrueLight) {
  const Scratch scratch;
  Image light(3, 1);
  light.pixels = {vec3(0.01F), vec3(0.5F), vec3(3)};
  Shoot shoot{.passes = {{.frames = {{}}, .info = {.clips = true}}}};
  for (const double stops : {0.0, -2.0, 2.0}) {
    Image exposed = light;
    for (vec3& pixel : exposed.pixels) pixel *= std::exp2(stops);
    shoot.passes[0].frames[0].exposures.push_back({scratch / fmt::format("{}.png", stops), stops});
    write_image(shoot.passes[0].frames[0].exposures.back().file, exposed, {.deep = true});
  }
  FramePixels merged;
  stream_frames(shoot, shoot.passes[0], {0}, [&](int, const FrameDecoding& decode) {
    merged = decode({});
    return [] {};
  });
  for (int x = 0; x < 3; ++x) EXPECT_NEAR(merged.pixels(x, 0).g / light(x, 0).g, 1, 0.005);
  EXPECT_TRUE(merged.clipped.empty());
}

TEST(Shoots, SettingsOfFormat1Open) {
  const Scratch shoot;
  write_file(shoot / "Shoot.TOML",
             "format = 1\n[vessel]\nheight_mm = 250\nprofile = 'p.csv'\n[card]\nrect_px = [1, 2, 3, "
             "4]\n[turntable]\nstep_deg = -0.3\n");
  write_shoot_settings(shoot.path(), read_shoot_settings(shoot.path()));
  const ShootSettings settings = read_shoot_settings(shoot.path());
  EXPECT_EQ(settings.vessel.height_mm, 250);
  EXPECT_EQ(settings.vessel.profile, shoot / "p.csv");
  EXPECT_EQ(settings.turntable.step_deg, -0.3);
  EXPECT_EQ(settings.card.rect_px->height, 4);
  write_file(shoot / "Shoot.TOML", "format = 2\nnew_key = 1\n");
  EXPECT_THAT(error_of([&] { read_shoot_settings(shoot.path()); }), HasSubstr("newer milkink"));
}

TEST(Materials, OfFormat1Open) {
  const Scratch folder;
  write_file(folder / "material.toml",
             "format = 1\n[optics]\nopaque = false\nior = 1.52\nwall_mm = 6.000\nbacklight = 0.4\n[made]\nrecipe = "
             "\"physical\"\n");
  write_file(folder / "outer.csv", "r_mm,y_mm\n45,0\n45,160\n");
  write_file(folder / "layer.csv", "r_mm,y_mm\n39,10\n39,160\n");
  for (const auto& [name, value] : {std::pair("diffuse", 0.125F), {"transmission", 0.5F}, {"reflection", 0.75F}}) {
    write_image(folder / fmt::format("{}.exr", name), Image(4, 2, vec3(value)));
  }
  const Scratch copy;
  write_material(copy.path(), read_material(folder.path()));
  const Material material = read_material(copy.path());
  EXPECT_EQ(dvec3(material.ior, material.wall_mm, material.backlight), dvec3(1.52, 6, 0.4));
  EXPECT_EQ(vec3(material.diffuse(3, 1).r, material.transmission(3, 1).g, material.reflection(3, 1).b),
            vec3(0.125, 0.5, 0.75));
  EXPECT_EQ(material.layer.points()[0], dvec2(39, 10));
  EXPECT_EQ(material.made.at("recipe"), "physical");
}

}  // namespace
}  // namespace milkink
