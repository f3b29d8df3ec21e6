// Sobol's sequence with Joe and Kuo's direction numbers (2008), scrambled as in Burley, "Practical hash-based Owen
// scrambling" (2020).

#include "preview/offline/sampler.h"

#include <bit>

#include "core/base/simd.h"

namespace milkink {
namespace {

constexpr int kDimensions = 8;

constexpr uint32_t reverse_bits(uint32_t x) {
  x = (x << 16) | (x >> 16);
  x = ((x & 0x00ff00ff) << 8) | ((x >> 8) & 0x00ff00ff);
  x = ((x & 0x0f0f0f0f) << 4) | ((x >> 4) & 0x0f0f0f0f);
  x = ((x & 0x33333333) << 2) | ((x >> 2) & 0x33333333);
  return ((x & 0x55555555) << 1) | ((x >> 1) & 0x55555555);
}

/// Each bit is changed only by the bits below it.
constexpr uint32_t scramble(uint32_t x, uint32_t seed) {
  x ^= x * 0x3d20adea;
  x += seed;
  x *= (seed >> 16) | 1;
  x ^= x * 0x05526c56;
  return x ^ (x * 0x53a22864);
}

/// What each byte of an index adds to each dimension, with the bits reversed.
struct alignas(32) Tables {
  uint32_t bytes[4][256][kDimensions];
};

constexpr Tables make_tables() {
  struct Polynomial {
    int degree;
    uint32_t middle, first[5];
  };
  constexpr Polynomial kPolynomials[] = {
      {1, 0, {1}},          {2, 1, {1, 3}},        {3, 1, {1, 3, 1}},       {3, 2, {1, 1, 1}},
      {4, 1, {1, 1, 3, 3}}, {4, 4, {1, 3, 5, 13}}, {5, 2, {1, 1, 5, 5, 17}}};
  Tables tables{};
  for (int d = 0; d < kDimensions; ++d) {
    uint32_t v[32] = {};
    for (int i = 0; i < 32; ++i) {
      const Polynomial& p = kPolynomials[std::max(d - 1, 0)];
      if (d == 0 || i < p.degree) {
        v[i] = (d == 0 ? 1 : p.first[i]) << (31 - i);
        continue;
      }
      v[i] = v[i - p.degree] ^ (v[i - p.degree] >> p.degree);
      for (int k = 1; k < p.degree; ++k) v[i] ^= ((p.middle >> (p.degree - 1 - k)) & 1) * v[i - k];
    }
    for (int byte = 0; byte < 4; ++byte) {
      for (unsigned x = 1; x < 256; ++x) {
        tables.bytes[byte][x][d] = tables.bytes[byte][x & (x - 1)][d] ^ reverse_bits(v[8 * byte + std::countr_zero(x)]);
      }
    }
  }
  return tables;
}

const Tables kTables = make_tables();

VECTOR_CLONES void fill_point(uint32_t index, uint32_t seed, float* __restrict point) {
  const uint32_t *a = kTables.bytes[0][index & 255], *b = kTables.bytes[1][(index >> 8) & 255];
  const uint32_t *c = kTables.bytes[2][(index >> 16) & 255], *e = kTables.bytes[3][index >> 24];
#pragma omp simd
  for (uint32_t d = 0; d < kDimensions; ++d) {
    uint32_t own = (seed + d * 0x9e3779b9) * 0x7feb352d;
    own = (own ^ (own >> 15)) * 0x846ca68b;
    const uint32_t bits = reverse_bits(scramble(a[d] ^ b[d] ^ c[d] ^ e[d], own ^ (own >> 16)));
    point[d] = static_cast<float>(static_cast<int32_t>(bits >> 8)) * 0x1p-24F;
  }
}

}  // namespace

SobolPoint sobol_point(uint32_t index, uint32_t seed) {
  SobolPoint point;
  fill_point(index, seed, point.data());
  return point;
}

uint32_t shuffle_index(uint32_t index, uint32_t seed) { return reverse_bits(scramble(reverse_bits(index), seed)); }

vec2 Sampler::pair() {
  if (++pairs_ == 1) return {first_[5], first_[6]};
  if (pairs_ > 4) return {random_.uniform(), random_.uniform()};
  // The order is shuffled, so that this pair is independent of the others.
  const uint64_t seed = mix_bits(seed_ + pairs_);
  const SobolPoint point = sobol_point(shuffle_index(index_, seed >> 32), static_cast<uint32_t>(seed));
  return {point[0], point[1]};
}

}  // namespace milkink
