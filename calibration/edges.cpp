#include "calibration/edges.h"

#include "calibration/probes.h"
#include "core/base/parallel.h"
#include "core/image/colour.h"

namespace milkink {
namespace {

constexpr double kSampleStepPx = 0.5;

std::vector<Station> side_stations(const Rig& rig, int count) {
  std::vector<Station> stations;
  for (int i = 0; i < count; ++i) {
    for (const int side : {-1, 1})
      stations.push_back(side_station(rig.wall.outer, rig.wall.outer.height_mm * (i + 0.5) / count, side));
  }
  return stations;
}

/// The step in light across one pixel, at each half pixel along the probe's normal from -reach to reach. It is taken
/// in linear light, where blur is even, and scaled to the survey's units so that it counts alike in dark and bright.
std::vector<vec3> steps_across(const KeyFrame& key, const Probe& probe, int reach) {
  std::vector<vec3> colours(2 * reach + 3);
  const dvec2 along(-probe.normal.y, probe.normal.x);
  float brightest = 0.1F;
  for (int i = 0; i < std::ssize(colours); ++i) {
    const dvec2 at = probe.pixel + (i - reach - 1) * kSampleStepPx * probe.normal;
    colours[i] = (colour_at(key.pixels, at - 0.5 * along) + colour_at(key.pixels, at + 0.5 * along)) / 2.0F;
    brightest = std::max(brightest, max_channel(colours[i]));
  }
  for (size_t i = 0; i + 2 < colours.size(); ++i)
    colours[i] = (square(colours[i + 2]) - square(colours[i])) / (1.5F * brightest);
  colours.resize(colours.size() - 2);
  return colours;
}

/// The highest of the values from `first` to `last`, to a fraction of a step.
double peak_of(const std::vector<float>& values, int first, int last) {
  const int end = static_cast<int>(values.size()) - 1;
  const auto i =
      std::max_element(values.begin() + std::clamp(first, 1, end - 1), values.begin() + std::clamp(last + 1, 2, end)) -
      values.begin();
  return static_cast<double>(i) + peak_offset(values[i - 1], values[i], values[i + 1]);
}

/// Glass mirrors the backdrop fully at its very edge, and less and less inside it. Blurred by any amount, that puts
/// the steepest step inside the edge by 0.38 of the distance from there to where the step has fallen to half outside.
/// (That share runs from 0.3 to 0.44 over radii of 50 to 400 pixels.) Returns the distance in steps.
double glass_edge_inset(const std::vector<float>& contrasts, double peak) {
  auto i = static_cast<size_t>(std::lround(peak));
  const float half = contrasts[i] / 2;
  while (i + 1 < contrasts.size() && contrasts[i + 1] > half) ++i;
  const double beyond = i + 1 < contrasts.size() ? (contrasts[i] - half) / (contrasts[i] - contrasts[i + 1]) : 0;
  return 0.38 * std::min(static_cast<double>(i) + beyond - peak, 5.0);
}

/// Calls `visit(key, probe, steps)` for about `count` key frames, staggered by `phase`.
template <class Visit>
void probe_frames(const Survey& survey, const Rig& rig, int pass, Station station, int count, int phase, int reach,
                  const Visit& visit) {
  const std::vector<KeyFrame>& keys = survey.passes[pass].keys;
  const Camera camera = camera_of(rig.lens, rig.viewpoint);
  const int stride = std::max(1, static_cast<int>(keys.size()) / count);
  for (int key = phase % stride; key < std::ssize(keys); key += stride) {
    const Camera view = in_vessel_frame(camera, rig.passes[pass].seating, rig.passes[pass].poses[key]);
    if (const auto probe = probe_at(view, station, survey.size()))
      visit(key, *probe, steps_across(keys[key], *probe, reach));
  }
}

void sight_station(const Survey& survey, const Rig& rig, int pass, Station station, int phase, int reach,
                   std::vector<EdgeSighting>& sightings) {
  struct Look {
    int key;
    Probe probe;
    std::vector<float> contrasts;
  };
  std::vector<Look> looks;
  std::vector<vec3> steady(2 * reach + 1, vec3(0));
  probe_frames(survey, rig, pass, station, 12, phase, reach,
               [&](int key, const Probe& probe, const std::vector<vec3>& steps) {
                 Look& look = looks.emplace_back(Look{key, probe, {}});
                 for (size_t i = 0; i < steps.size(); ++i) {
                   look.contrasts.push_back(glm::length(steps[i]));
                   steady[i] += steps[i] / (glm::length(steps[i]) + 4 * kConvincingContrast);
                 }
               });
  // The edge is where all frames agree, which the pattern beside it does not. Each frame then places it finely.
  std::vector<float> agreement;
  for (const vec3 sum : steady) {
    agreement.push_back(glm::length(sum) * (1 - 0.4F * square(static_cast<float>(std::ssize(agreement) - reach) /
                                                              static_cast<float>(reach))));
  }
  const int agreed = static_cast<int>(std::lround(peak_of(agreement, 0, 2 * reach)));
  for (const Look& look : looks) {
    const double peak = peak_of(look.contrasts, agreed - 3, agreed + 3);
    const float strength = edge_evidence(look.contrasts[std::lround(peak)]);
    if (strength < 0.3F || std::abs(peak - agreed) > 3 || peak < 1 || peak > 2 * reach - 1) continue;
    const double edge = peak + (rig.wall.ior > 1 && station.side != 0 ? glass_edge_inset(look.contrasts, peak) : 0);
    sightings.push_back({pass, look.key, look.probe.angle, station.point.y,
                         look.probe.pixel + (edge - reach) * kSampleStepPx * look.probe.normal, look.probe.normal,
                         strength, station.side == 0});
  }
}

}  // namespace

std::vector<EdgeSighting> sight_edges(const Survey& survey, const Rig& rig, double reach_px) {
  std::vector<Station> stations = side_stations(rig, 96);
  for (const bool lip : {false, true}) {
    const double y_mm = lip ? rig.wall.outer.height_mm : 0;
    for (const Station& station :
         rim_stations({rig.wall.outer.at(y_mm).radius_mm, y_mm}, lip, rig.viewpoint.height_mm()))
      stations.push_back(station);
  }
  return parallel_collect<EdgeSighting>(static_cast<int>(stations.size()), [&](int i, auto& found) {
    const double reach = (stations[i].side == 0 ? std::min(reach_px, 2.5) : reach_px) / kSampleStepPx;
    for (int pass = 0; pass < std::ssize(rig.passes); ++pass)
      sight_station(survey, rig, pass, stations[i], i / 2, static_cast<int>(reach), found);
  });
}

std::vector<double> silhouette_offsets_px(const Survey& survey, const Rig& rig, int pass, double reach_px) {
  const std::vector<Station> stations = side_stations(rig, 48);
  const int reach = static_cast<int>(reach_px / kSampleStepPx);
  std::vector<double> offsets(rig.passes[pass].poses.size());
  parallel_for(static_cast<int>(offsets.size()), [&](int key) {
    const Camera camera = frame_camera(rig, pass, rig.passes[pass].poses[key]);
    std::vector<float> votes(2 * reach + 1);
    for (const Station& station : stations) {
      auto probe = probe_at(camera, station, survey.size());
      if (!probe) continue;
      probe->normal = {1, 0};
      const std::vector<vec3> steps = steps_across(survey.passes[pass].keys[key], *probe, reach);
      for (size_t i = 0; i < votes.size(); ++i) votes[i] += edge_evidence(glm::length(steps[i]));
    }
    // The outline is rough as yet, so look for the rise from a quiet backdrop over a few pixels.
    std::vector<float> smooth(votes.size());
    for (int i = 0; i <= 2 * reach; ++i) {
      for (int k = -4; k <= 4; ++k)
        smooth[i] += votes[std::clamp(i + k, 0, 2 * reach)] * static_cast<float>(5 - std::abs(k));
    }
    offsets[key] = (peak_of(smooth, 0, 2 * reach) - reach) * kSampleStepPx;
  });
  return offsets;
}

}  // namespace milkink
