#include "preview/offline/bsdf.h"

#include <gtest/gtest.h>

#include "core/optics/layer.h"

namespace milkink {
namespace {

vec3 arriving_at(float cosine) { return {std::sqrt(1 - cosine * cosine), -cosine, 0}; }

vec3 any_colour(Random& random) { return {random.uniform(), random.uniform(), random.uniform()}; }

/// The mean weight of a lobe's samples, which is its albedo.
float albedo(const Bsdf& bsdf, float cosine) {
  constexpr int kSamples = 8192;
  double sum = 0;
  for (int i = 0; i < kSamples; ++i) {
    Sampler sampler(i, 1);
    sum += sample_any(bsdf, arriving_at(cosine), sampler).weight.x;
  }
  return static_cast<float>(sum / kSamples);
}

TEST(Sobol, PutsOnePointInEachStratum) {
  std::array<std::array<int, 256>, 9> counts{};
  for (int i = 0; i < 256; ++i) {
    const SobolPoint point = sobol_point(512 + i, 7);
    for (int d = 0; d < 8; ++d) ++counts[d][static_cast<int>(point[d] * 256)];
    ++counts[8][static_cast<int>(point[0] * 16) * 16 + static_cast<int>(point[1] * 16)];
  }
  for (const auto& strata : counts) EXPECT_EQ(std::count(strata.begin(), strata.end(), 1), 256);
}

TEST(Layer, ConservesEnergyAndIsReciprocal) {
  Random random(1);
  for (int i = 0; i < 5000; ++i) {
    const vec3 diffuse = 1.1F * any_colour(random), transmission = any_colour(random), reflection = any_colour(random);
    const float backlight = random.uniform(), cos_thin = 0.05F + 0.95F * random.uniform(), eta = 1 + random.uniform();
    const float cos_dense = std::sqrt(1 - (1 - square(cos_thin)) / square(eta));
    const LayerLobes in = layer_lobes(diffuse, transmission, reflection, backlight, cos_thin, eta);
    const LayerLobes out = layer_lobes(diffuse, transmission, reflection, backlight, cos_dense, 1 / eta);
    for (const LayerLobes& lobes : {in, out}) {
      ASSERT_LE(max_channel(lobes.diffuse + lobes.backlight + lobes.mirror + lobes.clear), 1.00001F);
      ASSERT_LE(max_channel(-glm::min(glm::min(lobes.diffuse, lobes.backlight), glm::min(lobes.mirror, lobes.clear))),
                0);
    }
    ASSERT_LT(glm::distance(in.clear, out.clear), 2e-3);
    ASSERT_LT(glm::distance(in.mirror, out.mirror), 2e-3);
    ASSERT_LT(glm::distance(in.backlight, out.backlight * square(eta)), 1e-5);
  }
}

TEST(Layer, LetsLightThroughAnOpaqueWhiteThread) {
  const LayerLobes lobes = layer_lobes(vec3(0.7F), vec3(0), vec3(0), 0.3F, 1, 1);
  EXPECT_FLOAT_EQ(lobes.diffuse.x, 0.7F);
  EXPECT_FLOAT_EQ(lobes.backlight.x, 0.21F);
}

TEST(RoughReflection, IsReciprocal) {
  Random random(2);
  for (int i = 0; i < 2000; ++i) {
    const Bsdf bsdf{.mirror = vec3(0.8F), .law = i % 2 == 0 ? Bsdf::kSchlick : Bsdf::kFresnel, .eta = 1.5F};
    const vec3 a = cosine_direction(bsdf.normal, any_colour(random)),
               b = cosine_direction(bsdf.normal, any_colour(random));
    const float alpha = 0.05F + random.uniform();
    const float there = rough_reflection(bsdf, alpha, -a, b).x / b.y,
                back = rough_reflection(bsdf, alpha, -b, a).x / a.y;
    ASSERT_NEAR(there, back, 1e-3 * back);
  }
}

TEST(RoughReflection, SamplesFollowItsDensity) {
  constexpr int kSamples = 1 << 17;
  const auto bin = [](vec3 way) {
    return static_cast<int>(3.999F * way.y) * 8 + static_cast<int>(3.999F * (1 + std::atan2(way.z, way.x) / kPiF));
  };
  for (const float alpha : {0.15F, 0.6F}) {
    for (const float cosine : {0.2F, 0.9F}) {
      const Bsdf bsdf{.mirror = vec3(0.5F), .law = Bsdf::kSchlick, .alpha = alpha};
      std::array<double, 32> sampled{}, integrated{};
      for (int i = 0; i < kSamples; ++i) {
        Sampler sampler(i, 3);
        const Bounce bounce = sample_specular(bsdf, arriving_at(cosine), sampler);
        if (bounce.weight.x > 0) sampled[bin(bounce.direction)] += bounce.weight.x / kSamples;
        const vec3 way = any_direction(sampler.start() * vec2(0.5F, 1));
        integrated[bin(way)] += rough_reflection(bsdf, alpha, arriving_at(cosine), way).x * kTurn / kSamples;
      }
      for (int i = 0; i < 32; ++i)
        EXPECT_NEAR(sampled[i], integrated[i], 2e-4 + 0.02 * integrated[i]) << alpha << " " << cosine << " " << i;
    }
  }
}

TEST(Lobes, LoseNoEnergyWhenSmoothAndGainNoneWhenRough) {
  for (const float cosine : {0.1F, 0.5F, 1.0F}) {
    EXPECT_NEAR(albedo({.diffuse = vec3(0.3F),
                        .backlight = vec3(0.2F),
                        .mirror = vec3(0.1F),
                        .clear = vec3(0.4F),
                        .law = Bsdf::kFixed},
                       cosine),
                1, 1e-4);
    for (Bsdf bsdf : {Bsdf{.mirror = vec3(1), .law = Bsdf::kSchlick},
                      Bsdf{.mirror = vec3(1), .clear = vec3(1), .law = Bsdf::kFresnel, .eta = 1.5F},
                      Bsdf{.mirror = vec3(1), .clear = vec3(1), .law = Bsdf::kFresnel, .eta = 1 / 1.5F}}) {
      EXPECT_NEAR(albedo(bsdf, cosine), 1, 1e-4);
      bsdf.alpha = 0.1F;
      EXPECT_LE(albedo(bsdf, cosine), 1);
      EXPECT_GT(albedo(bsdf, cosine), 0.85);
    }
  }
}

}  // namespace
}  // namespace milkink
