#include "mapbuild/verify.h"

#include <numeric>

#include "core/base/parallel.h"
#include "core/base/progress.h"
#include "core/formats/material.h"
#include "core/image/colour.h"
#include "core/image/resize.h"
#include "core/optics/filled_vessel.h"
#include "core/optics/layer.h"
#include "mapbuild/measure.h"

namespace milkink {
namespace {

constexpr int kFramesShown = 2, kFramesCompared = 6;
constexpr int kLongestSide = 640;
constexpr float kWhiteDeltaE = 20;

/// A photograph and its render, on the same scale.
struct Pair {
  Image photograph, render;
  Plane compared;  // 1 or 0
};

/// The material over a liquid, at most so many columns wide. Its maps are read a band at a time, since they may be
/// huge.
FilledVessel filled(const Material& material, const fs::path& folder, float liquid, double columns) {
  const fs::path diffuse = folder / "diffuse.exr", transmission = folder / "transmission.exr";
  const ivec2 full = read_image_info(diffuse).size;
  if (read_image_info(transmission).size != full)
    throw Error("{}: its maps differ in size. Build it again with mapbuild.", folder);
  const ivec2 size = glm::max(ivec2(dvec2(full) * std::min(1.0, columns / full.x)), 1);
  Image narrow(size.x, full.y);
  parallel_for((full.y + kBandRows - 1) / kBandRows, [&](int band) {
    const CropRequest rows{Rect{0, band * kBandRows, full.x, kBandRows}};
    Image reflectance = read_crop(diffuse, rows).pixels;
    const Image through = read_crop(transmission, rows).pixels;
    for (size_t i = 0; i < reflectance.pixels.size(); ++i)
      reflectance.pixels[i] = layer_over_liquid(reflectance.pixels[i], through.pixels[i], liquid);
    reflectance = resize(reflectance, {size.x, reflectance.height});
    std::copy(reflectance.pixels.begin(), reflectance.pixels.end(), &narrow(0, band * kBandRows));
  });
  return {material.outer,       material.layer, material.wall_mm, material.opaque ? 1 : material.ior,
          resize(narrow, size), liquid};
}

Pair shoot_again(const MeasuredShoot& measured, int pass, int key, Camera camera, const FilledVessel& vessel,
                 const std::optional<Image>& direct) {
  const RigFit& fit = measured.fit;
  const Image seen = shrink_to(light_of(fit.survey.passes[pass].keys[key].pixels, 1), kLongestSide);
  const double zoom = 1.0 * seen.width / fit.survey.size().x, front = std::atan2(camera.eye.x, camera.eye.z);
  const Image light = vessel.light_on_layer(direct ? *direct : vessel.even_light(), -front);
  const Lighting& lighting = measured.lightings[pass];
  const vec3 scale = measured.balance.scales[pass] * fit.survey.white * fit.rig.passes[pass].poses[key].gain;
  Pair pair{seen, Image(seen.width, seen.height), Plane(seen.width, seen.height)};
  parallel_for(seen.height, [&](int y) {
    for (int x = 0; x < seen.width; ++x) {
      const auto sight = vessel.look(camera.eye, ray_through(camera, (dvec2(x, y) + 0.5) / zoom), light,
                                     [](vec3, vec3) { return vec3(0); });
      pair.photograph(x, y) *= scale;
      pair.render(x, y) = sight.radiance * static_cast<float>(kPi / measured.lamp.on_card);
      const double angle = wrap_angle(kTurn * sight.uv.x - front);
      if (!direct) pair.render(x, y) *= lighting.shading_at(angle, sight.uv.y);
      const bool plain =
          sample(lighting.highlight, lighting.position(angle, sight.uv.y)) < 0.05F && max_channel(seen(x, y)) < 0.98F;
      pair.compared(x, y) =
          sight.route == FilledVessel::kStraightToLayer && std::abs(angle) < radians(35.0) && plain ? 1 : 0;
    }
  });
  return pair;
}

/// With no grey card, the lamp's strength is whatever matches the photographs.
void match_brightness(std::vector<Pair>& pairs) {
  dvec2 sums(1e-12);
  for (const Pair& pair : pairs) {
    for (size_t i = 0; i < pair.compared.pixels.size(); ++i)
      sums += pair.compared.pixels[i] * vec2(luminance(pair.photograph.pixels[i]), luminance(pair.render.pixels[i]));
  }
  for (Pair& pair : pairs) {
    for (vec3& pixel : pair.render.pixels) pixel *= static_cast<float>(sums.x / sums.y);
  }
}

/// Adds the pair's differences to the list, and draws it at `cell` of the picture, if that is in it.
void compare(const Pair& pair, ivec2 cell, Image& picture, std::vector<double>& differences) {
  const ivec2 size = pair.render.size(), corner = cell * size * ivec2(3, 1);
  const auto found = parallel_collect<double>(size.y, [&](int y, auto& row) {
    for (int x = 0; x < size.x; ++x) {
      const double difference =
          pair.compared(x, y) > 0 ? row.emplace_back(delta_e_2000(pair.photograph(x, y), pair.render(x, y))) : 0;
      if (corner.x >= picture.width) continue;
      picture(corner.x + x, corner.y + y) = pair.photograph(x, y);
      picture(corner.x + size.x + x, corner.y + y) = pair.render(x, y);
      picture(corner.x + 2 * size.x + x, corner.y + y) =
          pair.compared(x, y) > 0 ? vec3(linear_from_srgb(static_cast<float>(difference) / kWhiteDeltaE))
                                  : vec3(0.01F, 0.02F, 0.06F);
    }
  });
  differences.insert(differences.end(), found.begin(), found.end());
}

}  // namespace

Verification verify_material(const fs::path& shoot_path, const fs::path& material_path) {
  Material material = read_material_without_maps(material_path);
  const int columns = read_image_info(material_path / "diffuse.exr").size.x;
  Shoot shoot = open_shoot(shoot_path);
  if (material.made["height_mm"] == "given") shoot.settings.vessel.height_mm = material.outer.points().back().y;
  const MeasuredShoot measured = measure_shoot(shoot);
  const Rig& rig = measured.fit.rig;
  const double seam_deg = std::strtod(material.made["seam_deg"].c_str(), nullptr);
  const double zoom =
      std::min(1.0, 1.0 * kLongestSide / std::max(measured.fit.survey.size().x, measured.fit.survey.size().y));

  Progress progress("Rendering the shoot again", static_cast<double>(measured.roles.size()) * kFramesCompared,
                    "frames");
  std::vector<Pair> pairs;
  for (const int pass : measured.roles) {
    const FilledVessel vessel = filled(material, material_path, pairs.empty() ? measured.milk_reflectance : 0,
                                       1.3 * zoom * survey_columns(rig));
    // The maps of an opaque vessel in unknown light keep that light, so it gets only the frames' shading.
    std::optional<Image> direct;
    if (!shoot.opaque() || measured.lamp.given) direct = vessel.direct_light(measured.lamp.lamp);
    for (int i = 0; i < kFramesCompared; ++i) {
      const int key = i * static_cast<int>(rig.passes[pass].poses.size()) / kFramesCompared;
      pairs.push_back(
          shoot_again(measured, pass, key, camera_on_material(rig, pass, key, seam_deg, columns), vessel, direct));
      progress.advance();
    }
  }
  if (!measured.balance.by_card || (shoot.opaque() && !measured.lamp.given)) match_brightness(pairs);

  const int roles = static_cast<int>(measured.roles.size());
  Verification verification{.picture = Image(3 * kFramesShown * pairs[0].render.width, roles * pairs[0].render.height)};
  for (int role = 0; role < roles; ++role) {
    std::vector<double> differences;
    for (int i = 0; i < kFramesCompared; ++i)
      compare(pairs[role * kFramesCompared + i], {i, role}, verification.picture, differences);
    if (differences.empty())
      throw Error("{}: does not appear in the frames of {}. Check that it was built from that shoot.", material_path,
                  shoot_path);
    const double mean =
        std::accumulate(differences.begin(), differences.end(), 0.0) / static_cast<double>(differences.size());
    verification.passes.push_back({shoot.opaque() ? "frames"
                                   : role == 0    ? "milk"
                                                  : "ink",
                                   mean, quantile(differences, 0.95)});
    verification.mean_delta_e += mean / roles;
  }
  return verification;
}

}  // namespace milkink
