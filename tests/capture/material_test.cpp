// From the simulator's vase, through libgphoto2 and the GRBL driver, to its material.

#include "datasets/truth.h"
#include "tests/capture/expect_pass.h"
#include "tests/support/small_shoot.h"

namespace milkink::fakes {
namespace {

TEST(Shoot, ThroughTheRealDriversItBuildsIntoTheRightMaterial) {
  const Simulator simulator(small_rig(1), resolvable_vessel(small_rig(1)));
  // The noise goes by the angle, so that the frames are the same however many test pictures were taken.
  const auto subject = [&](const Truth& truth) {
    return simulator.photograph(
        {.liquid = truth.ink ? Liquid::kInk : Liquid::kMilk,
         .table_deg = truth.table_deg,
         .gain = truth.gain,
         .serial = static_cast<uint64_t>(std::lround(truth.table_deg) + (truth.ink ? 1000 : 0))});
  };
  FakeRig rig({.camera = {.subject = subject}, .camera_keys = "timeout_s = 8"});
  write_shoot_settings(rig.shoot(), simulator.settings());
  ASSERT_DONE(rig.capture(milk_pass(24)));
  rig.camera.fill_with_ink();
  ASSERT_DONE(rig.capture({"--pass", "ink", "--yes", "--no-checks"}));
  expect_true_pass(rig, 24);
  expect_true_pass(rig, 24, 0.002, "ink");
  ASSERT_DONE(run_milkink({"mapbuild", rig.shoot(), "-o", rig.scratch / "material"}));

  const Departure departure = departure_from(simulator.truth(), read_material(rig.scratch / "material"));
  RecordProperty("errors", fmt::format("profile {:.2f} mm, diffuse {:.3f}, transmission {:.3f}", departure.profile_mm,
                                       departure.diffuse, departure.transmission));
  EXPECT_LT(departure.profile_mm, 0.3);
  EXPECT_LT(departure.diffuse, 0.015);
  EXPECT_LT(departure.transmission, 0.03);
}

}  // namespace
}  // namespace milkink::fakes
