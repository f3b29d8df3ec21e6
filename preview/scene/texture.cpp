#include "preview/scene/texture.h"

#include "core/base/random.h"
#include "core/image/colour.h"
#include "core/image/read.h"

namespace milkink {
namespace {

constexpr int kSide = 512;

/// A sum of waves that each fit the tile a whole number of times: the height, and its slope along x and y.
Image waves(uint64_t seed, int most_cycles) {
  Image field(kSide, kSide);
  Random random(seed);
  for (int wave = 0; wave < 12; ++wave) {
    const dvec2 cycles = glm::round(dvec2{random.uniform(-most_cycles, most_cycles), random.uniform(1, most_cycles)});
    const double phase = random.uniform(0, kTurn);
    std::vector<vec3> period;
    for (int i = 0; i < kSide; ++i) {
      const double angle = phase + kTurn * i / kSide;
      period.emplace_back(std::sin(angle), glm::normalize(cycles) * std::cos(angle));
    }
    for (int y = 0; y < kSide; ++y) {
      for (int x = 0; x < kSide; ++x)
        field(x, y) += period[wrap(static_cast<int>(cycles.x * x + cycles.y * y), kSide)] / 6.0F;
    }
  }
  return field;
}

Image checker() {
  Image image(kSide, kSide);
  for (int y = 0; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x) image(x, y) = vec3((2 * x < kSide) == (2 * y < kSide) ? 1 : 0.3F);
  }
  return image;
}

Image swirl() {
  Image image = waves(4, 3);
  for (int y = 0; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x) image(x, y) = hue(static_cast<float>(2 * x + 2 * y) / kSide + 0.6F * image(x, y).x);
  }
  return image;
}

Image ripples() {
  Image image = waves(1, 9);
  for (vec3& texel : image.pixels) texel = 0.5F + 0.5F * glm::normalize(vec3(-0.3F * texel.y, 0.3F * texel.z, 1));
  return image;
}

Image scratches() {
  Image image = waves(2, 5);
  for (vec3& texel : image.pixels) texel = vec3(1 - 0.6F * glm::smoothstep(0.1F, 0.9F, texel.x));
  Random random(3);
  for (int scratch = 0; scratch < 160; ++scratch) {
    dvec2 at{random.uniform(0, kSide), random.uniform(0, kSide)};
    double heading = random.uniform(0, kTurn);
    const double bend = random.uniform(-0.004, 0.004), length = random.uniform(20, 220);
    const auto depth = static_cast<float>(random.uniform(0.3, 0.8));
    for (int step = 0; step < length; ++step, heading += bend) {
      at += dvec2(std::cos(heading), std::sin(heading));
      image(wrap(static_cast<int>(at.x), kSide), wrap(static_cast<int>(at.y), kSide)) *= depth;
    }
  }
  return image;
}

Image sunset() {
  const Image clouds = waves(5, 7);
  const dvec3 to_sun = glm::normalize(dvec3(-0.8, 0.42, -0.35));
  Image image(kSide, kSide / 2);
  for (int y = 0; y < image.height; ++y) {
    const double down = kPi * (y + 0.5) / image.height;
    for (int x = 0; x < kSide; ++x) {
      const dvec3 direction = revolve({std::sin(down), std::cos(down)}, -kTurn * (x + 0.5) / kSide);
      const auto up = static_cast<float>(direction.y), off_sun = static_cast<float>(glm::distance(direction, to_sun));
      vec3 sky = glm::mix(vec3(0.9F, 0.5F, 0.25F), vec3(0.08F, 0.17F, 0.42F), std::sqrt(std::abs(up)));
      sky = glm::mix(sky, vec3(0.8F, 0.6F, 0.55F), 0.7F * glm::smoothstep(0.2F, 0.9F, clouds(x, 4 * y % kSide).x));
      sky += vec3(1, 0.72F, 0.42F) * (off_sun < 0.03F ? 1600 : std::exp(-5 * off_sun));
      image(x, y) = up > 0.04F + 0.025F * clouds(x, 0).x ? sky : vec3(0.07F, 0.06F, 0.05F);
    }
  }
  return image;
}

Image builtin(std::string_view name) {
  if (name == "checker") return checker();
  if (name == "swirl") return swirl();
  if (name == "ripples") return ripples();
  if (name == "scratches") return scratches();
  if (name == "sunset") return sunset();
  throw Error("there is no built-in pattern \"{}\". Choose checker, swirl, ripples, scratches or sunset.", name);
}

}  // namespace

Texture load_texture(const std::string& source, bool is_data) {
  if (source.starts_with(kBuiltin)) return {source, std::make_shared<Image>(builtin(source.substr(kBuiltin.size())))};
  Image image = read_image(source);
  const bool encoded = is_data && read_image_info(source).clips;
  for (vec3& texel : image.pixels) {
    for (int c = 0; c < 3; ++c) {
      // One bad number in an HDR picture would spread to every pixel that it lights.
      const float value = texel[c] > 0 ? std::min(texel[c], 1e9F) : 0.0F;
      texel[c] = encoded ? srgb_from_linear(value) : value;
    }
  }
  return {source, std::make_shared<Image>(std::move(image))};
}

}  // namespace milkink
