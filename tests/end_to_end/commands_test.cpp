#include <gmock/gmock.h>

#include <future>
#include <nlohmann/json.hpp>

#include "core/base/files.h"
#include "core/image/read.h"
#include "core/image/resize.h"
#include "tests/support/small_shoot.h"

namespace milkink {
namespace {

using testing::HasSubstr, testing::Not;

TEST(Commands, TheDemoRecoversTheSimulatorsMapsAndShowsThem) {
  const Scratch scratch;
  const Outcome demo = run_milkink({"demo", "-o", scratch / "demo", "--time", "1", "--json"});
  ASSERT_EQ(demo.status, 0) << demo.err;
  const auto summary = nlohmann::json::parse(demo.out);
  EXPECT_LT(summary["profile_error_mm"], 0.3);
  EXPECT_LT(std::abs(summary["wall_error_mm"].get<double>()), 0.5);
  EXPECT_LT(summary["diffuse_error"], 0.015);
  EXPECT_LT(summary["transmission_error"], 0.03);
  const Image render = resize(read_image(summary["render"]), {32, 18}),
              preview = resize(read_image(summary["preview"]), {32, 18});
  double difference = 0, colour = 0;
  for (size_t i = 0; i < render.pixels.size(); ++i) {
    difference += glm::distance(render.pixels[i], preview.pixels[i]) / static_cast<double>(render.pixels.size());
    colour = std::max<double>(colour, std::abs(render.pixels[i].r - render.pixels[i].b));
  }
  EXPECT_LT(difference, 0.06);
  EXPECT_GT(colour, 0.1);
}

TEST(Commands, WrongCallsExitWith2AndFailuresWith1) {
  const Scratch scratch;
  EXPECT_EQ(run_milkink({"mapbuild", scratch.path(), "-o", scratch / "out", "--width", "2000000000"}).status, 2);
  EXPECT_EQ(run_milkink({"mapbuild", scratch.path(), "-o", scratch / "out", "--shard", "0/2"}).status, 2);
  const Outcome empty = run_milkink({"mapbuild", scratch.path(), "-o", scratch / "out", "--json"});
  EXPECT_EQ(empty.status, 1);
  EXPECT_THAT(nlohmann::json::parse(empty.out)["error"].get<std::string>(), HasSubstr("has no pictures"));
  EXPECT_TRUE(fs::is_empty(scratch.path()));
}

TEST(Commands, ShardsShareOneFolderAndOneFailureStopsNothing) {
  const SmallShoot shoot(small_rig(40));
  const fs::path all = shoot.scratch / "shoots", out = shoot.scratch / "out";
  for (const char* name : {"a/vase", "b/vase", "<b>pot & 'jug'", "no ink"}) {
    fs::create_directories(all / name);
    fs::copy(shoot.path(), all / name, fs::copy_options::recursive);
  }
  fs::remove_all(all / "no ink/ink");
  auto first = std::async(std::launch::async, [&] {
    return run_milkink({"mapbuild", all, "-o", out, "--draft", "--shard", "1/2"});
  });
  const Outcome second = run_milkink({"mapbuild", all, "-o", out, "--draft", "--shard", "2/2"});
  EXPECT_EQ(first.get().status + second.status, 1);
  const std::string index = read_file(out / "index.html", 1);
  EXPECT_THAT(index, HasSubstr("3 built, 1 failed"));
  EXPECT_THAT(index, Not(HasSubstr("<b>pot")));
  EXPECT_TRUE(is_material(out / "a-vase") && is_material(out / "b-vase"));

  fs::copy(shoot.path() / "ink", all / "no ink/ink");
  const auto again = nlohmann::json::parse(run_milkink({"mapbuild", all, "-o", out, "--draft", "--json"}).out);
  EXPECT_EQ(again["built"], 1);
  EXPECT_EQ(again["skipped"], 3);
  EXPECT_THAT(read_file(out / "index.html", 1), HasSubstr("4 built, 0 failed"));
}

TEST(Commands, AKilledBuildLeavesTheOldMaterialWhole) {
  const SmallShoot shoot(small_rig(41));
  ASSERT_EQ(run_milkink({"mapbuild", shoot.path(), "-o", shoot.material(), "--width", "300"}).status, 0);
  // Killed once it has begun to write.
  const std::string script =
      R"("$1" mapbuild "$2" -o "$3" --width 3000 & until ls "$4"/*.exr 2>/dev/null; do sleep 0.01; done; kill -9 $!; wait $!)";
  EXPECT_EQ(run_program({"timeout", "60", "bash", "-c", script, "-", milkink_program(), shoot.path(), shoot.material(),
                         shoot.scratch / ".material.partial/material"})
                .status,
            137);
  EXPECT_EQ(read_material(shoot.material()).reflection.width, 300);
  ASSERT_EQ(run_milkink({"mapbuild", shoot.path(), "-o", shoot.material(), "--width", "400"}).status, 0);
  EXPECT_FALSE(fs::exists(shoot.scratch / ".material.partial"));
}

TEST(Commands, AVideoWithAStillStartGivesTheRolloutOfItsFrames) {
  std::vector<double> angles(6, 0.0);
  for (const double angle : even_angles(40, 400)) angles.push_back(angle);
  Material pot = resolvable_vessel(small_rig(42));
  pot.layer = pot.outer, pot.wall_mm = 0, pot.opaque = true;
  const SmallShoot shoot(small_rig(42), pot, angles, {0});
  const fs::path video = shoot.scratch / "pot.MP4";
  ASSERT_EQ(run_program({"ffmpeg", "-i", shoot.path() / "milk/%04d.jpg", "-crf", "12", video}).status, 0);
  std::vector<Image> rollouts;
  for (const fs::path& source : {video, shoot.path() / "milk"}) {
    const Outcome built = run_milkink({"mapbuild", source, "-o", shoot.material(), "--height-mm", "130"});
    ASSERT_EQ(built.status, 0) << built.err;
    EXPECT_THAT(built.out, Not(HasSubstr("doubled")));
    EXPECT_TRUE(read_material(shoot.material()).opaque);
    EXPECT_NEAR(read_material(shoot.material()).outer.points().back().y, 130, 0.01);
    rollouts.push_back(resize(read_image(shoot.material() / "rollout.exr"), {100, 60}));
  }
  double difference = 0;
  for (size_t i = 0; i < rollouts[0].pixels.size(); ++i)
    difference += glm::distance(rollouts[0].pixels[i], rollouts[1].pixels[i]) / 6000;
  EXPECT_LT(difference, 0.03);
  EXPECT_EQ(run_milkink({"verify", video, shoot.material(), "--max-delta-e", "4"}).status, 0);
}

}  // namespace
}  // namespace milkink
