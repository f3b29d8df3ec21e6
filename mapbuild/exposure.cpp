#include "mapbuild/exposure.h"

#include <opencv2/core.hpp>

#include "calibration/strips.h"
#include "core/base/parallel.h"
#include "core/image/colour.h"

namespace milkink {
namespace {

constexpr int kColumns = 720, kBands = 24, kRowsInBand = 6;
constexpr int kLongestLag = 3;
constexpr double kCardReflectance = 0.18;

struct Strip {
  Rect texels;
  Image light;
};

/// The log of how much brighter the second strip shows what both see, in each band of rows. 0 if it cannot tell.
std::array<double, kBands> brightening(const Strip& a, const Strip& b, float white) {
  const int apart = wrap(b.texels.x - a.texels.x + kColumns / 2, kColumns) - kColumns / 2;
  std::array<double, kBands> logs{};
  for (int band = 0; band < kBands; ++band) {
    dvec2 sums(0);
    for (int y = band * kRowsInBand; y < (band + 1) * kRowsInBand; ++y) {
      for (int x = std::max(apart, 0); x < std::min(a.texels.width, b.texels.width + apart); ++x) {
        const vec3 first = a.light(x, y), second = b.light(x - apart, y);
        if (max_channel(glm::max(first, second)) < 0.95F * white) sums += dvec2(luminance(first), luminance(second));
      }
    }
    if (sums.x > 0 && sums.y > 0) logs[band] = std::log(sums.y / sums.x);
  }
  return logs;
}

/// The card's mean light in a pass, with each frame's gain applied. Nothing if it is clipped or black.
std::optional<vec3> card_light(const RigFit& fit, size_t pass) {
  const std::vector<KeyFrame>& keys = fit.survey.passes[pass].keys;
  vec3 sum(0);
  int count = 0;
  for (size_t key = 0; key < keys.size(); ++key) {
    if (!keys[key].card || glm::length(vec2(keys[key].bump_px)) > 2) continue;
    sum += *keys[key].card * fit.rig.passes[pass].poses[key].gain;
    ++count;
  }
  const vec3 light = sum / static_cast<float>(count);
  return count >= 3 && std::min({light.r, light.g, light.b}) > 0.002F * fit.survey.white ? std::optional(light)
                                                                                         : std::nullopt;
}

/// How much brighter the first pass shows the backdrop than the second does, if there is any to see.
std::optional<double> backdrop_ratio(const RigFit& fit) {
  const Camera camera = camera_of(fit.rig.lens, fit.rig.viewpoint);
  const double clear_mm = 1.15 * fit.rig.wall.outer.max_radius_mm(), height_mm = fit.rig.wall.outer.height_mm;
  std::vector<double> ratios;
  for (int y = 0; y < fit.survey.size().y; y += 4) {
    for (int x = 0; x < fit.survey.size().x; x += 4) {
      const dvec3 ray = ray_through(camera, dvec2(x, y)), point = camera.eye - ray * (camera.eye.z / ray.z);
      const double first = cv::sum(fit.survey.passes[0].mean(y, x))[0] / 3,
                   second = cv::sum(fit.survey.passes[1].mean(y, x))[0] / 3;
      const bool beside = std::abs(point.x) > clear_mm && point.y > 0.3 * height_mm;
      if (beside && std::min(first, second) > 0.12 && std::max(first, second) < 0.93)
        ratios.push_back(square(first / second));
    }
  }
  return ratios.size() > 50 ? std::optional(median(ratios)) : std::nullopt;
}

double exif_ratio(const Shoot& shoot) {
  const auto gathered = [](const ImageInfo& info) {
    return info.exposure_s.value_or(1) * info.iso.value_or(1) / square(info.f_number.value_or(1));
  };
  const ImageInfo &first = shoot.passes[0].info, &second = shoot.passes[1].info;
  return first.exposure_s && second.exposure_s ? gathered(first) / gathered(second) : 1;
}

}  // namespace

void even_out_flicker(RigFit& fit, int pass) {
  std::vector<Pose>& poses = fit.rig.passes[pass].poses;
  const int count = static_cast<int>(poses.size());
  const Layout layout = make_layout(fit.rig.wall, layer_profile(fit.rig.wall), kColumns, kBands * kRowsInBand);
  const double step = std::abs(poses.back().angle - poses[0].angle) / (count - 1);
  const double half_angle = std::clamp(2.2 * step, radians(12.0), radians(40.0));
  std::vector<Strip> strips(count);
  parallel_for(count, [&](int key) {
    strips[key].texels = layout.strip(poses[key], half_angle);
    strips[key].light = strip_light(fit.survey, fit.rig, pass, key, layout, strips[key].texels);
  });

  // Least squares for the log gains. The pull towards 0 keeps small errors from adding up around the turn.
  cv::Mat1d normal = cv::Mat1d::eye(count, count) * 0.01, right = cv::Mat1d::zeros(count, 1);
  for (int lag = 1; lag <= kLongestLag; ++lag) {
    const auto turn_from = [&](int key) { return wrap_angle(poses[(key + lag) % count].angle - poses[key].angle); };
    std::vector<std::array<double, kBands>> logs(count);
    parallel_for(count,
                 [&](int key) { logs[key] = brightening(strips[key], strips[(key + lag) % count], fit.survey.white); });
    // The rest of the difference is shading, which each band has in proportion to the turn.
    std::array<double, kBands> shading{};
    for (int band = 0; band < kBands; ++band) {
      dvec2 sums(0, 1e-9);
      for (int key = 0; key < count; ++key)
        sums += logs[key][band] != 0 ? dvec2(logs[key][band], turn_from(key)) : dvec2(0);
      shading[band] = sums.x / sums.y;
    }
    for (int key = 0; key < count; ++key) {
      std::vector<double> votes;
      for (int band = 0; band < kBands; ++band) {
        if (logs[key][band] != 0) votes.push_back(logs[key][band] - shading[band] * turn_from(key));
      }
      if (votes.size() < kBands / 4 || std::abs(turn_from(key)) > 1.6 * half_angle) continue;
      const int other = (key + lag) % count;
      const double weight = 1.0 / lag, brighter = median(votes);
      for (const auto& [i, j, sign] : {std::tuple(key, other, 1), std::tuple(other, key, -1)}) {
        normal(i, i) += weight;
        normal(i, j) -= weight;
        right(i) += sign * weight * brighter;
      }
    }
  }
  cv::Mat1d gains;
  cv::solve(normal, right, gains, cv::DECOMP_CHOLESKY);
  for (int key = 0; key < count; ++key) poses[key].gain *= static_cast<float>(std::exp(gains(key)));
}

Balance balance_passes(const Shoot& shoot, RigFit& fit) {
  Balance balance{std::vector(shoot.passes.size(), vec3(1))};
  const std::optional<vec3> first = card_light(fit, 0), last = card_light(fit, shoot.passes.size() - 1);
  const auto reflectance = static_cast<float>(shoot.settings.card.reflectance.value_or(kCardReflectance));
  balance.by_card = first.has_value();
  if (first) balance.scales[0] = reflectance / *first;
  if (!first && shoot.settings.card.rect_px) {
    fit.findings.notes.emplace_back(
        "The grey card is clipped or black, so it is not used. Check card.rect_px, and light the card with the "
        "vessel.");
  }
  if (shoot.opaque()) return balance;
  balance.scales[1] = first && last
                          ? reflectance / *last
                          : balance.scales[0] * static_cast<float>(backdrop_ratio(fit).value_or(exif_ratio(shoot)));
  return balance;
}

}  // namespace milkink
