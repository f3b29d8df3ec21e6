#include <gmock/gmock.h>

#include "core/base/files.h"
#include "core/image/read.h"
#include "tests/support/harness.h"

namespace milkink {
namespace {

using testing::HasSubstr;

class RenderCommand : public testing::Test {
 protected:
  Outcome render(const std::string& output, std::vector<std::string> more) const {
    more.insert(more.begin(), {"render", scene_, "-o", scratch_ / output, "--size", "48x32"});
    return run_milkink(more);
  }

  Scratch scratch_;
  std::string scene_ = source_dir() / "datasets/scenes/fillings.toml";
};

TEST_F(RenderCommand, WritesEachFrameWithItsParts) {
  ASSERT_EQ(render("a.exr", {"--passes", "1", "--turntable", "2", "--parts"}).status, 0);
  const auto part = [&](const char* name) { return read_image(scratch_ / fmt::format("a_0002{}.exr", name)).pixels; };
  const auto all = part(""), direct = part("_direct"), caustic = part("_caustic"), indirect = part("_indirect");
  for (size_t i = 0; i < all.size(); ++i)
    ASSERT_NEAR(direct[i].g + caustic[i].g + indirect[i].g, all[i].g, 0.01 * all[i].g + 1e-3);
  EXPECT_NE(caustic, std::vector(all.size(), vec3(0)));
  EXPECT_EQ(part("_occlusion").front(), vec3(1));
  EXPECT_NE(read_image(scratch_ / "a_0001.exr").pixels, all);
}

TEST_F(RenderCommand, MergesOnlyOtherSeedsOfOneScene) {
  ASSERT_EQ(render("a.exr", {"--passes", "1"}).status, 0);
  ASSERT_EQ(render("b.exr", {"--passes", "1", "--seed", "1"}).status, 0);
  ASSERT_EQ(render("c.exr", {"--passes", "1", "--seed", "2", "--studio", "gallery"}).status, 0);
  const auto merge = [&](const char* a, const char* b) {
    return run_milkink({"merge", scratch_ / a, scratch_ / b, "-o", scratch_ / "m.exr"});
  };
  ASSERT_EQ(merge("a.exr", "b.exr").status, 0);
  const Image a = read_image(scratch_ / "a.exr"), b = read_image(scratch_ / "b.exr"),
              merged = read_image(scratch_ / "m.exr");
  const auto work = [&](const char* name) { return std::stof(read_image_info(scratch_ / name).notes["camera_paths"]); };
  const float share = work("b.exr") / (work("a.exr") + work("b.exr"));
  EXPECT_NEAR(share, 0.5, 0.05);
  for (size_t i = 0; i < a.pixels.size(); ++i) {
    ASSERT_NEAR(merged.pixels[i].g, glm::mix(a.pixels[i].g, b.pixels[i].g, share), 1e-3 * merged.pixels[i].g + 1e-5);
  }
  EXPECT_THAT(merge("m.exr", "b.exr").err, HasSubstr("--seed"));
  EXPECT_THAT(merge("a.exr", "c.exr").err, HasSubstr("another scene"));
}

TEST_F(RenderCommand, SavesAsItGoesAndKeepsThePictureOnCtrlC) {
  const char* script = R"("$0" render "$1" -o "$2" --size 48x32 --passes 1000000 --save-every 0.1 --json &
until [ -e "$2" ] || ! kill -0 $!; do sleep 0.05; done; kill -INT $!; wait $!)";
  const Outcome outcome = run_program({"bash", "-c", script, milkink_program(), scene_, scratch_ / "a.exr"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("\"interrupted\": true"));
  const long paths = std::lround(std::stod(read_image_info(scratch_ / "a.exr").notes["camera_paths"]));
  EXPECT_THAT(outcome.out, HasSubstr(fmt::format("\"camera_paths\": {},", paths)));  // the file has all the work
  EXPECT_GT(read_image(scratch_ / "a.exr")(24, 30).g, 0.05);
}

TEST_F(RenderCommand, RefusesBadCallsBeforeItWorks) {
  write_file(scratch_ / "photo.png", "not ours");
  EXPECT_THAT(render("photo.png", {}).err, HasSubstr("photograph"));
  EXPECT_EQ(render("a.gif", {}).status, 2);
  write_file(scene_ = scratch_ / "dark.toml", "[floor]\n");
  EXPECT_THAT(render("a.png", {}).err, HasSubstr("no light"));
  EXPECT_FALSE(fs::exists(scratch_ / "a.png"));
}

}  // namespace
}  // namespace milkink
