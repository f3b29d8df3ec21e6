#pragma once

#include "core/image/resize.h"
#include "datasets/simulator.h"
#include "tests/support/harness.h"

namespace milkink {

/// A rig whose frames are quick to make, with a vessel small enough that they still have two pixels to a millimetre.
inline SimulatorOptions small_rig(uint64_t seed, VesselShape shape = VesselShape::kVase) {
  return {.vessel = {shape, 130, 4, seed, 768}, .size_px = {240, 360}, .seed = seed};
}

/// The rig's vessel, with its pattern no finer than the small frames resolve, so that blur hides no real error.
inline Material resolvable_vessel(const SimulatorOptions& options) {
  Material vessel = art_glass_vase(options.vessel);
  for (Image* map : {&vessel.diffuse, &vessel.transmission}) *map = resize(resize(*map, map->size() / 4), map->size());
  return vessel;
}

/// A simulated shoot in a scratch folder.
class SmallShoot {
 public:
  /// The ink pass has the milk's angles unless it is given its own.
  explicit SmallShoot(const SimulatorOptions& options, const std::vector<double>& milk_deg = even_angles(24),
                      const std::vector<double>& ink_deg = {})
      : SmallShoot(options, resolvable_vessel(options), milk_deg, ink_deg) {}

  SmallShoot(const SimulatorOptions& options, Material vessel, const std::vector<double>& milk_deg,
             const std::vector<double>& ink_deg = {})
      : simulator(options, std::move(vessel)) {
    simulate_shoot(simulator, milk_deg, ink_deg.empty() ? milk_deg : ink_deg, path());
  }

  fs::path path() const { return scratch / "shoot"; }
  fs::path material() const { return scratch / "material"; }

  Scratch scratch;
  Simulator simulator;
};

}  // namespace milkink
