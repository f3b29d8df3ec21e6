// The ramp, the measures and the guide, with no device.

#include <gmock/gmock.h>

#include <fcntl.h>

#include "capture/drivers/descriptor.h"
#include "capture/drivers/drivers.h"
#include "capture/drivers/ramp.h"
#include "capture/guide.h"
#include "capture/measures.h"
#include "capture/waiting.h"
#include "core/base/random.h"
#include "datasets/simulated_rig.h"
#include "tests/support/harness.h"

namespace milkink::capture {
namespace {

using testing::HasSubstr;

TEST(Ramp, TakesTheTrapezoidsTimeAndNeverTurnsBack) {
  Random random(1);
  for (int trial = 0; trial < 500; ++trial) {
    const AxisRig axis{.speed_deg_s = random.uniform(1, 60), .accel_deg_s2 = random.uniform(1, 200)};
    const double from_deg = random.uniform(-360, 360), by_deg = std::pow(random.uniform(-7, 7), 3);
    double at_deg = from_deg, seconds = 0;
    for (const RampPiece& piece : ramp_pieces(axis, from_deg, from_deg + by_deg)) {
      ASSERT_GT((piece.to_deg - at_deg) * by_deg, 0);
      ASSERT_LE(piece.speed_deg_s, axis.speed_deg_s);
      seconds += std::abs(piece.to_deg - at_deg) / piece.speed_deg_s;
      at_deg = piece.to_deg;
    }
    ASSERT_EQ(at_deg, from_deg + by_deg);
    ASSERT_NEAR(seconds, move_time_s(axis, by_deg), 1e-5);
  }
}

TEST(Measures, BlurOfAnEdgeIsItsSigma) {
  for (const double sigma : {1.0, 2.5, 5.0}) {
    Image edge(200, 100);
    Random random(2);
    for (int i = 0; i < 200 * 100; ++i) {
      edge.pixels[i] = vec3(0.4 + 0.3 * std::erf((i % 200 - 100) / (sigma * std::sqrt(2))) + 0.003 * random.normal());
    }
    EXPECT_NEAR(*blur_px(edge, {}), sigma, 0.15 * sigma + 0.3);
  }
  EXPECT_FALSE(blur_px(Image(200, 100, vec3(0.5)), {}));
}

TEST(Measures, ReadTheSimulatedRig) {
  for (const uint64_t seed : {1, 3}) {
    const Simulator simulator({.vessel = {.seed = seed, .map_width = 512}, .size_px = {256, 384}, .seed = seed});
    const auto survey = [&](double lamp_deg) {
      std::vector<Image> pictures;
      for (const double table_deg : {0.0, 1.5, 12.0}) {
        pictures.push_back(
            simulator.photograph({.table_deg = table_deg, .lamp_azimuth_deg = lamp_deg, .serial = pictures.size()}));
      }
      return pictures;
    };
    const std::vector<Image> aside = survey(42);
    const Outline outline = find_outline(aside[0], aside[2]);
    EXPECT_NEAR(outline.axis, 0.5, 0.05) << seed;
    EXPECT_EQ(moves_right(aside[0], aside[1], outline), true) << seed;
    EXPECT_EQ(moves_right(aside[1], aside[0], outline), false) << seed;
    EXPECT_GT(highlight_clearance(aside, outline), 0.17) << seed;
    EXPECT_LT(highlight_clearance(survey(5), outline), 0.17) << seed;
    EXPECT_GT(darkening(aside[0], simulator.photograph({.liquid = Liquid::kInk, .lamp_azimuth_deg = 42}), outline),
              0.05);
  }
}

TEST(Guide, RefusesAShootThatWillNotFitOnTheDisk) {
  const Scratch shoot;
  const RigFile rig;
  const CaptureOptions options;
  const Devices devices{make_folder_camera({}), make_simulated_gantry()};
  const Studio studio(shoot.path(), rig, devices, options);
  Inspected sample;
  sample.bytes = fs::space(shoot.path()).available / 100;
  EXPECT_EQ(error_of([&] { check_disk_space(studio, sample, 36); }), "");
  EXPECT_THAT(error_of([&] { check_disk_space(studio, sample, 144); }), HasSubstr("Free some space"));
}

TEST(Guide, WhatWasTypedBeforeAQuestionDoesNotAnswerIt) {
  const Descriptor keyboard(posix_openpt(O_RDWR | O_NOCTTY)), input(dup(STDIN_FILENO));
  ASSERT_EQ(unlockpt(keyboard), 0);
  dup2(Descriptor(open(ptsname(keyboard), O_RDWR | O_NOCTTY)), STDIN_FILENO);
  const auto type = [&](std::string_view text) { EXPECT_GT(write(keyboard, text.data(), text.size()), 0); };
  type("early\n");
  EXPECT_TRUE(readable_within(STDIN_FILENO, 60));
  EXPECT_EQ(ask("Ready?", [&] { type("late\n"); }), "late");
  dup2(input, STDIN_FILENO);
}

TEST(SimulatedRig, ShootsBothPassesThroughTheRunner) {
  const Scratch shoot;
  shoot_simulator(Simulator({.vessel = {.map_width = 128}, .size_px = {64, 96}}), shoot.path(), 6);
  const auto frames = read_journal_frames(shoot.path(), "ink");
  ASSERT_EQ(frames.size(), 6);
  EXPECT_EQ(frames[5].table_deg, 300);
  EXPECT_EQ(read_shoot_settings(shoot.path()).turntable.step_deg, 60);
}

}  // namespace
}  // namespace milkink::capture
