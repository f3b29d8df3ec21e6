#pragma once

#include <cmath>
#include <cstdint>

namespace milkink {

/// Scrambles all 64 bits (the finaliser of Steele, Lea and Flood's SplitMix, 2014).
constexpr uint64_t mix_bits(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

/// A small generator that gives the same numbers on every platform. Streams of one seed are independent.
class Random {
 public:
  explicit Random(uint64_t seed, uint64_t stream = 0) : state_(mix_bits(seed ^ mix_bits(stream + 1))) {}

  uint64_t bits() { return mix_bits(state_ += 0x9e3779b97f4a7c15); }
  /// From 0 up to, but never, 1.
  float uniform() { return static_cast<float>(bits() >> 40) * 0x1p-24F; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }
  /// Mean 0 and variance 1.
  float normal() {
    const float radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(6.2831853F * uniform());
  }

 private:
  uint64_t state_;
};

}  // namespace milkink
