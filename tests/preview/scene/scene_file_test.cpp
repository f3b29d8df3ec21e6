#include "preview/scene/scene_file.h"

#include <gmock/gmock.h>

#include "core/base/files.h"
#include "preview/scene/mesh.h"
#include "preview/scene/studio.h"
#include "preview/scene/tone.h"
#include "tests/support/harness.h"

namespace milkink {
namespace {

using testing::HasSubstr;

constexpr const char* kScene = R"(studio = "gallery"
[[vessel]]
outer = "cup.csv"
filling = "water"
wall_mm = 3
[[object]]
shape = "sphere"
size_mm = 20
metal = "gold"
repeat = [4, 1, 3]
step_mm = [30, 0, 40]
[[object]]
mesh = "a tile.obj"
texture = "builtin:checker"
[[light]]
kind = "area"
position_mm = [0, 500, 0]
[floor]
reflectance = 0.4
)";

TEST(SceneFile, ReadsBackWhatItWrites) {
  const Scratch scratch;
  write_file(scratch / "cup.csv", "r_mm,y_mm\n30,0\n40,80\n");
  write_file(scratch / "a tile.obj", "v 0 0 0\nv 9 0 0\nv 9 9 0\nv 0 9 0\nf 1 2 3 4\n");
  const Scene scene = parse_scene(kScene, scratch / "a.toml");
  ASSERT_EQ(scene.objects.size(), 13U);
  EXPECT_EQ(scene.objects[11].placement.position_mm, vec3(90, 0, 80));
  EXPECT_EQ(scene.objects[11].mesh, scene.objects[0].mesh);
  EXPECT_EQ(scene.objects[12].mesh->triangles.size(), 2U);
  EXPECT_EQ(scene.lights.size(), 3U);

  write_scene(scratch / "saved/b.toml", scene);
  const Scene again = load_scene(scratch / "saved/b.toml");
  EXPECT_EQ(again.camera.position_mm, scene.camera.position_mm);
  EXPECT_EQ(again.vessels[0].filling, Filling::kWater);
  EXPECT_EQ(again.objects[0].surface.colour, scene.objects[0].surface.colour);
  EXPECT_EQ(again.floor->surface.reflectance, 0.4F);
  write_scene(scratch / "saved/c.toml", again);
  EXPECT_EQ(read_file(scratch / "saved/c.toml", 1), read_file(scratch / "saved/b.toml", 1));
}

TEST(SceneFile, TakesAProfileFromTheTopDown) {
  const Scratch scratch;
  write_file(scratch / "cup.csv", "r_mm,y_mm\n40,80\n30,0\n");
  EXPECT_EQ(parse_scene("vessel.outer = 'cup.csv'", scratch / "a.toml").vessels[0].material->outer.points().front(),
            dvec2(30, 0));
}

TEST(Meshes, ReadAlikeFromEachFormat) {
  const Scratch scratch;
  write_file(scratch / "a.obj", "v 0 0 0\nv 1000 0 0\nv 0 1000 0\nf 1 2 3\n");
  write_file(
      scratch / "a.ply",
      "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
      "element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n1000 0 0\n0 1000 0\n3 0 1 2\n");
  const float metres[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
  write_file(scratch / "a.bin", {reinterpret_cast<const char*>(metres), sizeof(metres)});
  write_file(scratch / "a.gltf", R"({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}],
    "nodes": [{"mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "a.bin", "byteLength": 36}]})");
  for (const char* name : {"a.obj", "a.ply", "a.gltf"}) {
    const Mesh mesh = read_mesh(scratch / name);
    EXPECT_EQ(mesh.triangles.size(), 1U) << name;
    EXPECT_EQ(mesh.high, vec3(1000, 1000, 0)) << name;
    EXPECT_EQ(mesh.normals[0], vec3(0, 0, 1)) << name;
  }
}

TEST(Meshes, AreGeneratedFacingOutwards) {
  for (const Shape shape : {Shape::kSphere, Shape::kBox, Shape::kCylinder, Shape::kTorus, Shape::kKnot}) {
    const Mesh mesh = generate_mesh(shape, {100, 30, 100}, 5000);
    double volume = 0;
    for (const glm::uvec3 t : mesh.triangles) {
      const vec3 a = mesh.positions[t.x], area = glm::cross(mesh.positions[t.y] - a, mesh.positions[t.z] - a);
      ASSERT_GT(glm::dot(area, mesh.normals[t.x]), -1e-3);
      volume += glm::dot(a, area) / 6;
    }
    EXPECT_GT(volume, 0);
    EXPECT_LT(glm::distance(mesh.high, vec3(50, 15, 50)), 1e-3);
  }
}

TEST(SceneFile, ReadsMapsOnlyAsFinelyAsThePictureShowsThem) {
  const Scratch scratch;
  const Image map(8192, 8, vec3(0.5F));
  const Profile wall({{40, 0}, {40, 100}});
  write_material(scratch / "vase",
                 {.outer = wall, .layer = inset(wall, 4), .diffuse = map, .transmission = map, .reflection = map});
  const auto width = [&](const SceneOverrides& overrides) {
    return load_scene(scratch / "vase", overrides).vessels[0].material->reflection.width;
  };
  EXPECT_EQ(width({.size = ivec2(320, 180)}), 1024);
  EXPECT_EQ(width({.size = ivec2(7680, 4320)}), 8192);
  EXPECT_EQ(width({.map_side = 2000}), 2048);
  EXPECT_THAT(error_of([&] { load_scene(scratch.path()); }), testing::HasSubstr("folder of materials"));
}

TEST(SceneFile, EverySampleLoads) {
  for (const auto& entry : fs::directory_iterator(source_dir() / "datasets/scenes")) {
    if (entry.path().extension() != ".toml") continue;
    EXPECT_EQ(error_of([&] { load_scene(entry.path()); }), "");
  }
}

TEST(SceneFile, ErrorsNameTheFileTheLineAndTheKey) {
  const std::vector<std::array<std::string, 3>> cases = {
      {"[camera]\nfov_deg = 0", "s.toml:2", "fov_deg"},
      {"[floor]\n\ncolor = 0.5", "s.toml:3", "colour"},
      {"[[object]]\nmesh = \"none.obj\"", "s.toml:2", "none.obj"},
      {"[[vessel]]\nmaterial = \"none\"", "s.toml:2", "material"},
      {"[[object]]\nshape = \"box\"\nrepeat = [1000, 1000, 1000]\nstep_mm = 1", "s.toml:3", "limit"},
      {"[[light]]\nkind = \"spot\"\nposition_mm = [0, 0, 0]", "s.toml:1", "target_mm"},
      {"format = 2", "s.toml:1", "newer"}};
  for (const auto& wrong : cases) {
    EXPECT_THAT(error_of([&] { parse_scene(wrong[0], "s.toml"); }),
                testing::AllOf(HasSubstr(wrong[1]), HasSubstr(wrong[2])));
  }
}

TEST(Studios, FrameAVesselOfAnySize) {
  for (const std::string& studio : studio_names()) {
    for (const dvec2 size : {dvec2(5, 30), dvec2(600, 80)}) {
      const View view = studio_scene({.outer = Profile({{size.x, 0}, size})}, studio).camera;
      for (int i = 0; i < 32; ++i) {
        const vec3 point = revolve({size.x, i % 2 * size.y}, i);
        const vec3 seen = (point - view.position_mm) * frame_towards(view.position_mm, view.target_mm);
        EXPECT_LT(std::abs(seen.y), seen.z * std::tan(radians(view.fov_deg / 2)));
        EXPECT_LT(std::abs(seen.x), seen.z * std::tan(radians(view.fov_deg / 2)) * view.size.x / view.size.y);
      }
    }
  }
}

TEST(ToneCurve, KeepsMidtonesAndRisesTowardsWhite) {
  EXPECT_EQ(tone_curve({0.5F, 0.2F, 0.1F}), vec3(0.5F, 0.2F, 0.1F));
  float last = 0;
  for (int step = 0; step < 100; ++step) {
    const float shown = tone_curve(vec3(0.01F * std::pow(1.1F, static_cast<float>(step)))).x;
    EXPECT_GT(shown, last);
    EXPECT_LT(last = shown, 1);
  }
}

}  // namespace
}  // namespace milkink
