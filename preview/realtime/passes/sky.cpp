#include "preview/realtime/passes/sky.h"

#include <tuple>

#include "core/base/parallel.h"
#include "core/image/resize.h"
#include "preview/realtime/passes/suns.h"

namespace milkink {
namespace {

constexpr int kRows = 64;

auto fields_of(const Environment& e) {
  return std::tie(e.picture.image, e.zenith, e.horizon, e.ground, e.strength, e.rotation_deg);
}

/// The environment with its turn and strength applied.
Image latitude_longitude(const Environment& environment) {
  const int width = environment.picture ? std::max(environment.picture.image->width, 2 * kRows) : 2 * kRows;
  Image picture(width, width / 2);
  parallel_for(picture.height, [&](int y) {
    for (int x = 0; x < width; ++x) {
      picture(x, y) = environment_radiance(environment, direction_of({x, y}, picture.size()));
    }
  });
  return picture;
}

/// One column, from straight up to straight down in even steps of the direction's y.
Image gradient_of(const Environment& environment) {
  Image column(1, 4 * kRows);
  for (int row = 0; row < column.height; ++row) {
    const float y = 1 - (2 * static_cast<float>(row) + 1) / static_cast<float>(column.height);
    column(0, row) = environment_radiance(environment, {std::sqrt(1 - y * y), y, 0});
  }
  return column;
}

}  // namespace

void Sky::show(const Scene& scene) {
  if (!picture_.empty() && fields_of(scene.environment) == fields_of(environment_) &&
      scene.floor.has_value() == above_floor_) {
    return;
  }
  environment_ = scene.environment;
  above_floor_ = scene.floor.has_value();
  const Image picture = latitude_longitude(environment_);
  const Image coarse = resize(picture, {2 * kRows, kRows});
  picture_ = environment_.picture ? gl::Texture(picture, {.filter = gl::Filter::kMipmaps, .wrap_u = GL_REPEAT})
                                  : gl::Texture(gradient_of(environment_), {});

  // Each harmonic's squared norm times the cosine lobe's share of its band.
  constexpr std::array<float, 9> kGains = {0.25F, 0.5F, 0.5F, 0.5F, 0.9375F, 0.9375F, 0.9375F, 0.078125F, 0.234375F};
  ambient_ = {};
  from_above_ = {};
  for (int y = 0; y < (above_floor_ ? kRows / 2 : kRows); ++y) {
    for (int x = 0; x < coarse.width; ++x) {
      const vec3 d = direction_of({x, y}, coarse.size());
      const vec3 light = coarse(x, y) * std::hypot(d.x, d.z) * static_cast<float>(square(kPi / kRows));
      const std::array<float, 9> terms = {
          1, d.x, d.y, d.z, d.x * d.y, d.y * d.z, d.z * d.x, 3 * d.y * d.y - 1, d.x * d.x - d.z * d.z};
      for (size_t i = 0; i < terms.size(); ++i) ambient_[i] += light * (terms[i] * kGains[i]);
      from_above_ += light * std::max(d.y, 0.0F);
    }
  }
}

void Sky::set(const gl::Program& program) const { program.set("u_sky", picture_).set("u_ambient", ambient_); }

}  // namespace milkink
