#include <gmock/gmock.h>

#include "core/image/read.h"
#include "core/image/write.h"
#include "tests/preview/realtime/scenes.h"

namespace milkink {
namespace {

using testing::HasSubstr;

TEST(PreviewCommand, LaysAMapFlatAndShowsItOnTheVessel) {
  const Scratch scratch;
  Material material = small_vase();
  material.reflection = Image(material.diffuse.width, material.diffuse.height, vec3(0.25F, 0.5F, 0.75F));
  write_vase(scratch / "batch/vase", material);
  const std::string size = fmt::format("{}x{}", material.diffuse.width, material.diffuse.height);
  const auto picture = [&](std::vector<std::string> words) {
    words.insert(words.begin(), {"preview", scratch / "batch", "--screenshot", scratch / "a.exr", "--size", size});
    const Outcome outcome = run_milkink(words);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return read_image(scratch / "a.exr");
  };
  const Image flat = picture({"--show", "transmission", "--flat"});
  for (size_t i = 0; i < flat.pixels.size(); ++i) {
    ASSERT_LT(glm::distance(flat.pixels[i], material.transmission.pixels[i]), 0.01);
  }
  const Image on_vessel = picture({"--show", "reflection", "--studio", "lightbox"});
  EXPECT_LT(glm::distance(sample(on_vessel, vec2(on_vessel.size()) / 2.0F), vec3(0.25F, 0.5F, 0.75F)), 0.01);
}

TEST(PreviewCommand, WipesAgainstThePhotographFromItsCamera) {
  const Scratch scratch;
  Material material = small_vase();
  material.made = {{"photograph", "frame.jpg"}, {"photograph_camera", "0 100 900 0 100 0 0 1 0 1"}};
  write_vase(scratch / "vase", material);
  Image photograph(64, 48, vec3(0, 0, 0.5F));
  std::fill_n(photograph.pixels.begin(), 64 * 24, vec3(0.5F, 0, 0));
  write_image(scratch / "vase/frame.jpg", photograph);
  const Outcome outcome =
      run_milkink({"preview", scratch / "vase", "--screenshot", scratch / "a.png", "--size", "64x48", "--wipe",
                   "photograph", "--wipe-at", "0.25", "--photons", "0.02", "--passes", "1", "--studio", "lightbox"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Image picture = read_image(scratch / "a.png");
  EXPECT_LT(glm::distance(picture(17, 5), vec3(0.5F, 0, 0)), 0.03);
  EXPECT_LT(glm::distance(picture(60, 42), vec3(0, 0, 0.5F)), 0.03);
  EXPECT_GT(glm::distance(picture(14, 5), vec3(0.5F, 0, 0)), 0.1);
}

TEST(PreviewCommand, SaysWhatIsMissing) {
  const Scratch scratch;
  const std::string scene = source_dir() / "datasets/scenes/occlusion.toml", picture = scratch / "a.png";
  const Outcome no_driver = run_program({"env", "__EGL_VENDOR_LIBRARY_DIRS=" + scratch.path().string(),
                                         milkink_program(), "preview", scene, "--screenshot", picture});
  EXPECT_EQ(no_driver.status, 1);
  EXPECT_THAT(no_driver.err, testing::AllOf(HasSubstr("OpenGL 4.1"), HasSubstr("milkink render")));
  const Outcome no_display =
      run_program({"env", "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", milkink_program(), "preview", scene});
  EXPECT_EQ(no_display.status, 1);
  EXPECT_THAT(no_display.err, HasSubstr("--screenshot"));
  const Outcome no_vessel = run_milkink({"preview", scene, "--screenshot", picture, "--show", "diffuse"});
  EXPECT_EQ(no_vessel.status, 2);
  EXPECT_THAT(no_vessel.err, HasSubstr("0 vessels"));
  EXPECT_FALSE(fs::exists(picture));
}

}  // namespace
}  // namespace milkink
