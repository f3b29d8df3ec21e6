#pragma once

#include "preview/offline/world.h"

namespace milkink {

/// How many paths to follow together.
constexpr int kWave = 64;

/// Follows paths together, a bounce at a time. One path alone leaves the processor waiting: on each square root in
/// turn, and on its texels. Each of `walkers` has a `path`, and a `hit` that is found for it before each step.
/// `step(walker)` scatters it there and says whether it goes on. It may add one more walker, and no reference moves.
template <class Walker, class Step>
void follow_wave(const World& world, std::vector<Walker>& walkers, const Step& step) {
  std::vector<size_t> alive;
  for (size_t started = 0; started < walkers.size() || !alive.empty();) {
    while (started < walkers.size()) alive.push_back(started++);
    if (walkers.capacity() < started + alive.size()) walkers.reserve(2 * (started + alive.size()));
    for (const size_t i : alive) {
      world.intersect(walkers[i].path.ray, walkers[i].hit);
      world.prefetch(walkers[i].hit);
    }
    size_t kept = 0;
    for (const size_t i : alive) {
      alive[kept] = i;
      kept += step(walkers[i]) ? 1 : 0;
    }
    alive.resize(kept);
  }
}

}  // namespace milkink
