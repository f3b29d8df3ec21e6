#include <gmock/gmock.h>

#include "core/base/files.h"
#include "core/image/read.h"
#include "tests/preview/realtime/scenes.h"

namespace milkink {
namespace {

TEST(Window, AnswersThePointerTheKeysThePanelAndARebuild) {
  const Scratch scratch;
  write_vase(scratch / "batch/vase_2");
  write_vase(scratch / "batch/vase_10");
  Material red = small_vase();
  std::fill(red.diffuse.pixels.begin(), red.diffuse.pixels.end(), vec3(0.9F, 0, 0));
  std::fill(red.transmission.pixels.begin(), red.transmission.pixels.end(), vec3(0));
  write_vase(scratch / "rebuilt", red);
  // By default an X server resets when its last client leaves, and drops a client that is connecting just then.
  const Outcome outcome =
      run_program({"xvfb-run", "-a", "-s", "-screen 0 800x600x24 -noreset",
                   source_dir() / "tests/preview/realtime/drive_window.sh", milkink_program(), scratch.path()});
  ASSERT_EQ(outcome.status, 0) << outcome.out << outcome.err;

  const auto saved = [&](int number) { return load_scene(scratch / fmt::format("vase_2-{:03}.toml", number)); };
  const auto azimuth_deg = [](vec3 from, vec3 to) { return degrees(std::atan2(to.x - from.x, to.z - from.z)); };
  const Scene first = saved(1), dragged = saved(2), turned = saved(3);
  EXPECT_EQ(dragged.camera.position_mm, first.camera.position_mm);
  EXPECT_LT(dragged.vessels[0].placement.position_mm.x, -20);
  EXPECT_EQ(dragged.vessels[0].placement.position_mm.y, 0);
  // A drag of a quarter of the window's height turns by 45°.
  EXPECT_NEAR(azimuth_deg(dragged.lights[0].target_mm, dragged.lights[0].position_mm),
              azimuth_deg(first.lights[0].target_mm, first.lights[0].position_mm) + 45, 0.5);
  EXPECT_NEAR(azimuth_deg(turned.camera.target_mm, turned.camera.position_mm),
              azimuth_deg(first.camera.target_mm, first.camera.position_mm) - 45, 0.5);
  EXPECT_NEAR(glm::distance(turned.camera.position_mm, turned.camera.target_mm) /
                  glm::distance(first.camera.position_mm, first.camera.target_mm),
              0.9, 0.01);
  EXPECT_GT(saved(4).vessels[0].ior, 2.2);

  const auto red_pixels = [&](const char* name) {
    const Image picture = read_image(scratch / name);
    EXPECT_EQ(picture.size(), ivec2(560, 520));
    return std::count_if(picture.pixels.begin(), picture.pixels.end(),
                         [](vec3 p) { return p.r > 1.3F * std::max(p.g, p.b); });
  };
  EXPECT_GT(red_pixels("vase_2-004.png"), 2 * red_pixels("vase_2-003.png") + 1000);
  EXPECT_THAT(read_file(scratch / "summary.json", 1), testing::HasSubstr("vase_2-004.png"));
}

}  // namespace
}  // namespace milkink
