#include "preview/export/export.h"

#include <gmock/gmock.h>

#include <cstring>
#include <map>
#include <nlohmann/json.hpp>

#include "core/base/files.h"
#include "core/base/random.h"
#include "core/image/colour.h"
#include "core/image/read.h"
#include "core/image/write.h"
#include "preview/export/parts.h"
#include "preview/export/rollout_sheet.h"
#include "preview/scene/mesh.h"
#include "tests/support/harness.h"

namespace milkink {
namespace {

using testing::HasSubstr;
using testing::Not;

/// Red is u and green is v.
Image coordinates(ivec2 size) {
  Image image(size.x, size.y);
  for (int y = 0; y < size.y; ++y) {
    for (int x = 0; x < size.x; ++x) image(x, y) = vec3((vec2(x, y) + 0.5F) / vec2(size), 0);
  }
  return image;
}

/// 100 mm high and 80 mm wide, with a wall of 4 mm.
Material tumbler() {
  Material material{.outer = Profile({{40, 0}, {40, 100}}),
                    .layer = Profile({{36, 0}, {36, 100}}),
                    .diffuse = Image(64, 32, vec3(0.4, 0.1, 0.1)),
                    .transmission = Image(64, 32, vec3(0.2, 0.3, 0.1)),
                    .reflection = Image(64, 32, vec3(1)),
                    .wall_mm = 4};
  material.made["scale"] = "measured";
  return material;
}

class Export : public testing::Test {
 protected:
  fs::path store(const fs::path& name, const Material& material = tumbler()) {
    write_material(scratch_ / name, material);
    write_image(scratch_ / name / (material.opaque ? "rollout.exr" : "rollout_milk.exr"), coordinates({452, 100}));
    return scratch_ / name;
  }

  std::string exported(const fs::path& folder, const char* name, const ExportOptions& options = {}) {
    export_material(folder, scratch_ / name, options);
    return read_file(scratch_ / name, 100);
  }

  Scratch scratch_;
};

struct Glb {
  nlohmann::json json;
  std::string buffer;

  explicit Glb(const std::string& bytes) {
    std::array<uint32_t, 4> header{};
    std::memcpy(header.data(), bytes.data(), sizeof(header));
    EXPECT_EQ(header[2], bytes.size());
    json = nlohmann::json::parse(bytes.substr(20, header[3]));
    buffer = bytes.substr(28 + header[3]);
  }

  std::string image(int index) const {
    const auto& view = json["bufferViews"][json["images"][index]["bufferView"].get<int>()];
    return buffer.substr(view["byteOffset"], view["byteLength"]);
  }
};

TEST(Parts, WallsOfRandomVesselsAreWatertightAndFaceOutwards) {
  for (int seed = 0; seed < 6; ++seed) {
    Random random(seed);
    const double waves = random.uniform(1, 8), phase = random.uniform(0, kTurn);
    std::vector<dvec2> points;
    for (int y = 0; y <= 200; ++y) points.emplace_back(50 + 20 * std::sin(phase + waves * y / 200), y);
    Material material{.outer = Profile(points), .wall_mm = random.uniform(1, 8)};
    material.layer = inset(material.outer, material.wall_mm);
    const Mesh mesh = parts_of(vessel_of(material), false).at(0).mesh;
    std::map<std::array<float, 6>, int> edges;
    for (const glm::uvec3 t : mesh.triangles) {
      const vec3 facet =
          glm::cross(mesh.positions[t.y] - mesh.positions[t.x], mesh.positions[t.z] - mesh.positions[t.x]);
      ASSERT_GT(glm::dot(facet, mesh.normals[t.x]), 0) << seed;
      for (int i = 0; i < 3; ++i) {
        const vec3 a = mesh.positions[t[i]], b = mesh.positions[t[(i + 1) % 3]];
        ++edges[{a.x, a.y, a.z, b.x, b.y, b.z}];
        --edges[{b.x, b.y, b.z, a.x, a.y, a.z}];
      }
    }
    EXPECT_TRUE(std::all_of(edges.begin(), edges.end(), [](const auto& edge) { return edge.second == 0; })) << seed;
  }
}

TEST(Parts, MapsLieWhereTheLayerHasThem) {
  for (const bool two_shells : {false, true}) {
    const Mesh mesh = parts_of(vessel_of(tumbler()), two_shells).front().mesh;
    int checked = 0;
    for (size_t i = 0; i < mesh.positions.size(); ++i) {
      const vec3 p = mesh.positions[i];
      if (p.y < 15 || p.y > 90) continue;
      ASSERT_NEAR(mesh.uvs[i].y, 1 - p.y / 100, 0.002);
      ASSERT_NEAR(wrap_angle(std::atan2(p.x, p.z) - kTurn * mesh.uvs[i].x), 0, 1e-5);
      ++checked;
    }
    EXPECT_GT(checked, 1000);
  }
}

TEST_F(Export, ModelsReadBackAtTrueSize) {
  const fs::path folder = store("glass");
  for (const char* name : {"a.glb", "two words.obj"}) {
    for (const bool two_shells : {false, true}) {
      exported(folder, name, {.two_shells = two_shells});
      const Mesh mesh = read_mesh(scratch_ / name);
      EXPECT_LT(glm::distance(mesh.high - mesh.low, vec3(80, 100, 80)), 0.2) << name;
    }
  }
  EXPECT_THAT(read_file(scratch_ / "two words.obj", 100), HasSubstr("mtllib two_words.mtl\n"));
  EXPECT_THAT(read_file(scratch_ / "two_words.mtl", 1), HasSubstr("map_Kd two_words.colour.png\n"));
  EXPECT_NEAR(srgb_from_linear(read_image(scratch_ / "two_words.opacity.png")(5, 5).r), 0.9, 0.004);
}

TEST_F(Export, GlbKeepsTheSumOfTheMapsAndTheirRatio) {
  const Glb glb(exported(store("glass"), "a.glb", {.texture_size = 32}));
  EXPECT_FALSE(glb.json.contains("extensionsRequired"));
  EXPECT_EQ(glb.json["materials"].size(), 1);
  EXPECT_EQ(glb.json["materials"][0]["doubleSided"], false);
  EXPECT_THAT(glb.image(0), Not(HasSubstr("gAMA")));
  write_file(scratch_ / "colour.png", glb.image(0));
  write_file(scratch_ / "share.png", glb.image(1));
  const Image colour = read_image(scratch_ / "colour.png");
  EXPECT_EQ(colour.size(), ivec2(32, 16));
  EXPECT_LT(glm::distance(colour(3, 3), vec3(0.6, 0.4, 0.2)), 0.006);
  const float share = srgb_from_linear(read_image(scratch_ / "share.png")(3, 3).r);
  EXPECT_NEAR(share * luminance(colour(3, 3)), luminance({0.2, 0.3, 0.1}), 0.004);
}

TEST_F(Export, TheLayerOfTwoShellsBendsNoLight) {
  const Glb glb(exported(store("glass"), "a.glb", {.two_shells = true}));
  EXPECT_EQ(glb.json["materials"][0]["extensions"]["KHR_materials_ior"]["ior"], 1);
  EXPECT_EQ(glb.json["materials"][1]["extensions"]["KHR_materials_ior"]["ior"], 1.5);
}

TEST_F(Export, AnOpaqueVesselHasNoGlass) {
  Material can = tumbler();
  can.layer = can.outer;
  can.opaque = true;
  const fs::path folder = store("can", can);
  const Glb glb(exported(folder, "a.glb", {.two_shells = true}));
  EXPECT_EQ(glb.json["meshes"].size(), 1);
  EXPECT_FALSE(glb.json.contains("extensionsUsed"));
  EXPECT_NEAR(export_material(folder, scratch_ / "a.tif", {}).size_mm.x, kTurn * 40, 1e-6);
  EXPECT_THAT(error_of([&] { exported(folder, "b.tif", {.pass = "ink"}); }), HasSubstr("no ink pass"));
}

/// A field of a little-endian TIFF's first directory: its value, or where that is kept.
std::optional<uint32_t> tiff_field(const std::string& bytes, uint16_t tag) {
  const auto number = [&](size_t at, size_t size) {
    uint32_t value = 0;
    std::memcpy(&value, &bytes.at(at), size);
    return value;
  };
  for (size_t i = 0, at = number(4, 4) + 2; i < number(number(4, 4), 2); ++i, at += 12) {
    if (number(at, 2) == tag) return number(at + 8, 4);
  }
  return {};
}

TEST_F(Export, TiffHasAProfileAndAScaleOnlyIfThatWasMeasured) {
  constexpr uint16_t kWidth = 256, kHeight = 257, kBits = 258, kResolution = 282, kProfile = 34675;
  const std::string tiff = exported(store("glass"), "a.tif", {.dpi = 254});
  EXPECT_EQ(tiff_field(tiff, kWidth), 2262);
  EXPECT_EQ(tiff_field(tiff, kHeight), 1000);
  EXPECT_EQ(tiff[tiff_field(tiff, kBits).value()], 16);
  EXPECT_EQ(tiff.substr(tiff_field(tiff, kProfile).value() + 36, 4), "acsp");
  std::array<uint32_t, 2> ratio{};
  std::memcpy(ratio.data(), &tiff.at(tiff_field(tiff, kResolution).value()), sizeof(ratio));
  EXPECT_NEAR(1.0 * ratio[0] / ratio[1], 254, 1e-3);

  Material guessed = tumbler();
  guessed.made["scale"] = "assumed";
  const fs::path folder = store("guessed", guessed);
  EXPECT_FALSE(tiff_field(exported(folder, "b.tif"), kResolution));
  EXPECT_THAT(exported(folder, "b.html"), Not(HasSubstr("mm high")));
  EXPECT_EQ(Glb(exported(folder, "b.glb")).json["asset"]["extras"]["scale"], "assumed");
  EXPECT_THAT(error_of([&] { exported(folder, "b.tif", {.dpi = 300}); }), HasSubstr("size is not known"));
}

TEST(Fan, KeepsAConesAreaAndReadsLeftToRight) {
  for (const auto& [bottom, top] :
       {std::pair{30.0, 60.0}, std::pair{60.0, 30.0}, std::pair{10.0, 150.0}, std::pair{40.0, 40.0}}) {
    const Profile profile({{bottom, 0}, {top, 80}});
    const Cone cone = cone_of(profile);
    EXPECT_LT(glm::distance(stretch_of(cone, profile), dvec2(1)), 1e-3);
    const Image picture = lay_flat(coordinates({600, 200}), cone, profile.max_radius_mm(), 2).picture;
    double area_px = 0;
    for (const vec3 pixel : picture.pixels) area_px += 1 - pixel.b;
    EXPECT_NEAR(area_px / 4 / (kPi * (top + bottom) * profile.length_mm()), 1, 0.003);
    // Half way down the middle of the fan, and 10 mm to the right.
    const double half_slant_px = profile.length_mm();
    const vec2 middle(picture.width / 2.0, top > bottom ? half_slant_px : picture.height - half_slant_px);
    EXPECT_LT(glm::distance(sample(picture, middle), vec3(0.5, 0.5, 0)), 0.004);
    EXPECT_NEAR(sample(picture, middle + vec2(20, 0)).r, 0.5 + 10 / (kPi * (top + bottom)), 0.001);
    EXPECT_LT(sample(picture, middle - vec2(0, 20)).g, 0.45);
  }
}

TEST_F(Export, PageStandsAloneAndKeepsNamesAsText) {
  const std::string page = exported(store("<b> & @script@"), "a.html");
  EXPECT_THAT(page, HasSubstr("<h1>&#60;b&#62; &#38; @script@</h1>100 mm high, 80 mm wide"));
  EXPECT_THAT(page, Not(testing::ContainsRegex("https?://")));
}

TEST_F(Export, PageShowsTheVesselInChromium) {
  if (run_program({"sh", "-c", "command -v chromium"}).status != 0) GTEST_SKIP() << "chromium is not installed";
  Material blue = tumbler();
  blue.diffuse = blue.transmission = Image(64, 32, vec3(0.02, 0.05, 0.5));
  exported(store("blue", blue), "a.html");
  const Outcome outcome =
      run_program({"chromium", "--headless", "--no-sandbox", "--disable-background-networking", "--no-first-run",
                   "--disable-gpu-watchdog", "--host-resolver-rules=MAP * ~NOTFOUND", "--enable-unsafe-swiftshader",
                   "--force-prefers-reduced-motion", "--virtual-time-budget=5000", "--window-size=500,500",
                   "--user-data-dir=" + (scratch_ / "profile").string(),
                   "--screenshot=" + (scratch_ / "a.png").string(), scratch_ / "a.html"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Image shot = read_image(scratch_ / "a.png");
  const vec3 vessel = shot(shot.width / 2, shot.height / 2), room = shot(30, shot.height / 2);
  EXPECT_GT(vessel.b, 3 * vessel.r);
  EXPECT_NEAR(room.b, room.r, 0.01);
}

TEST_F(Export, ReplacesOnlyItsOwnFiles) {
  const fs::path folder = store("glass");
  for (const char* name : {"a.glb", "a.html", "a.tif", "a.mtl", "b.colour.png"}) write_file(scratch_ / name, "theirs");
  for (const char* name : {"a.glb", "a.html", "a.tif", "a.obj", "b.obj"}) {
    EXPECT_THAT(error_of([&] { exported(folder, name); }), HasSubstr("Choose another name"));
  }
  EXPECT_FALSE(fs::exists(scratch_ / "a.diffuse.png") || fs::exists(scratch_ / "b.mtl"));
  EXPECT_EQ(exported(folder, "c.html"), exported(folder, "c.html"));
}

TEST_F(Export, ABatchGoesOnPastABrokenMaterial) {
  for (const char* name : {"all/a", "all/b", "all/c.1"}) store(name);
  fs::remove(scratch_ / "all/b/diffuse.exr");
  const Outcome outcome =
      run_milkink({"export", scratch_ / "all", "-o", scratch_ / "out", "--format", "glb", "--json"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(nlohmann::json::parse(outcome.out)["exports"][1]["error"].get<std::string>(), HasSubstr("b/diffuse.exr"));
  EXPECT_TRUE(fs::exists(scratch_ / "out/a.glb") && fs::exists(scratch_ / "out/c.1.glb"));
  EXPECT_FALSE(fs::exists(scratch_ / "out/b.glb"));
  EXPECT_EQ(run_milkink({"export", scratch_ / "all", "-o", scratch_ / "one.glb"}).status, 2);
}

}  // namespace
}  // namespace milkink
