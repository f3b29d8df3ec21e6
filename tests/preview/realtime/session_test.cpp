// What the window does, without the window.

#include "preview/realtime/window/session.h"

#include <gmock/gmock.h>

#include <thread>

#include "core/base/files.h"
#include "core/base/random.h"
#include "core/image/read.h"
#include "core/image/write.h"
#include "preview/realtime/gl/context.h"
#include "preview/realtime/window/handling.h"
#include "tests/preview/realtime/scenes.h"

namespace milkink {
namespace {

TEST(Handling, WhatIsDraggedStaysUnderThePointer) {
  Random random(1);
  const auto place = [&] { return vec2(random.uniform(0.1, 0.9), random.uniform(0.3, 0.9)); };
  for (int i = 0; i < 200; ++i) {
    const View camera = orbited({}, {random.uniform(-180, 180), random.uniform(15, 200)}, true);
    ASSERT_NEAR(glm::distance(camera.position_mm, camera.target_mm), std::hypot(200, 900), 0.01);
    ASSERT_GT(camera.position_mm.y, 300);
    const vec3 point = camera.target_mm + move_in_depth(camera, camera.target_mm, vec2(0.5F), place());
    const vec2 from = *place_of(camera, point), to = place();
    const vec3 level = move_on_level(camera, point, from, to);
    ASSERT_EQ(level.y, 0);
    ASSERT_LT(glm::distance(*place_of(camera, point + level), to), 1e-3);
    ASSERT_LT(glm::distance(*place_of(camera, point + move_in_depth(camera, point, from, to)), to), 1e-3);
    ASSERT_LT(glm::distance(*place_of(panned(camera, from, to), point), to), 1e-3);
    ASSERT_GT(orbited(camera, {0, -170}, true).position_mm.y, 0);
  }
}

TEST(Handling, PicksTheNearestThing) {
  Scene scene = sample_scene("occlusion", {160, 90});
  EXPECT_EQ(pick(scene, *place_of(scene.camera, {150, 110, 70}))->thing, std::ssize(scene.objects) - 1);
  EXPECT_FALSE(pick(scene, {0.02F, 0.98F}));
}

TEST(Document, ReloadsAnEditedSceneAndOutlivesABrokenOne) {
  const Scratch scratch;
  const fs::path file = scratch / "scene.toml";
  int edits = 0;
  const auto edit = [&](const char* text) {
    write_file(file, text);
    fs::last_write_time(file, fs::last_write_time(file) + std::chrono::seconds(++edits));
  };
  edit("object = {shape = 'box'}");
  Document document(file, {});
  document.scene.camera.position_mm = {1, 2, 3};
  EXPECT_FALSE(document.reload_changed());
  edit("object = {shape = 'bux'}");
  EXPECT_THAT(error_of([&] { document.reload_changed(); }), testing::HasSubstr("shape"));
  EXPECT_FALSE(document.reload_changed());
  edit("object = {shape = 'torus'}");
  EXPECT_TRUE(document.reload_changed());
  EXPECT_EQ(document.scene.objects.at(0).shape, Shape::kTorus);
  EXPECT_EQ(document.scene.camera.position_mm, vec3(1, 2, 3));
}

TEST(Document, KeepsTheCommandLinesExposureWhenTheCameraIsEdited) {
  const Scratch scratch;
  const fs::path file = scratch / "scene.toml";
  write_file(file, "camera.fov_deg = 20");
  Document document(file, {.exposure_ev = 2});
  write_file(file, "camera.fov_deg = 30");
  fs::last_write_time(file, fs::last_write_time(file) + std::chrono::seconds(2));
  ASSERT_TRUE(document.reload_changed());
  EXPECT_EQ(document.scene.camera.fov_deg, 30);
  EXPECT_EQ(document.scene.camera.exposure_ev, 2);
}

TEST(Session, RefusesAWallThatLeavesNoCavity) {
  const Scratch scratch;
  const gl::HeadlessContext context;
  Session session(Document(write_vase(scratch / "vase"), {}), {}, {});
  session.set_wall(3);
  session.set_wall(500);
  EXPECT_THAT(session.message, testing::HasSubstr("no room"));
  EXPECT_EQ(session.scene().vessels[0].wall_mm, 3);
}

TEST(Session, OpensDroppedFilesAndRendersOffline) {
  const Scratch scratch;
  const gl::HeadlessContext context;
  write_file(scratch / "box.toml", "object = {shape = 'box', colour = 0}\ncamera = {size = [32, 24]}");
  write_file(scratch / "notes.txt", "Nothing to show.");
  write_image(scratch / "sky.exr", Image(8, 4, vec3(0.25F)));
  Session session(Document(source_dir() / "datasets/scenes/moving_lights.toml", {}), {},
                  {.passes = 2, .photons = 0.01, .render_s = 0.1});
  session.folder = scratch.path();
  session.open(scratch / "box.toml");
  session.open(scratch / "notes.txt");
  EXPECT_THAT(session.message, testing::HasSubstr("notes.txt"));
  EXPECT_EQ(session.name(), "box.toml");
  session.open(scratch / "sky.exr");

  const auto until_saved = [&](size_t count) {
    while (session.saved.size() < count) {
      session.update({32, 24}, 1);
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    return read_image(session.saved.back());
  };
  session.save_screenshot(".exr");
  EXPECT_NEAR(until_saved(1)(0, 0).g, 0.25, 0.005);
  session.start_render(true);
  EXPECT_NEAR(until_saved(2)(0, 0).g, 0.25, 0.005);
  EXPECT_EQ(session.settings.wipe, Wipe::kRender);
  EXPECT_THAT(session.saved, testing::ElementsAre(scratch / "box-001.exr", scratch / "box-render-001.png"));
}

}  // namespace
}  // namespace milkink
