// The light field's layout, and its photons.

#include "core/base/parallel.h"
#include "preview/offline/light_field.h"
#include "preview/offline/wave.h"

namespace milkink {
namespace {

constexpr int kBatch = 2048;
constexpr int kScouts = 4096;
constexpr float kLightestPhoton = 0.1F;
constexpr float kSignificance = 1.7F;
/// The most that are worth resolving. Each level has four times the last one's, so on average it is about one.
constexpr float kTexelsAPhoton = 2;
/// A texel's width over the finest detail, where the floor's chart is finest and on a layer.
constexpr float kFloorTexel = 0.4F, kLayerTexel = 0.8F;
/// Bounced light is smooth, so its maps are this much coarser each way.
constexpr float kBouncedCoarseness = 5;
/// How far the chart of bounced light is fine, over the radius of the scene.
constexpr float kWideReach = 2.2F;
/// The cloud's first radius over the finest detail.
constexpr float kCloudRadius = 4;

enum Stream : uint64_t { kScoutStream = 1, kMapStream, kCloudStream };

/// The least and the greatest of the values along an axis, less the outliers.
vec2 bulk_of(std::vector<vec3>& points, int axis) {
  std::sort(points.begin(), points.end(), [axis](vec3 a, vec3 b) { return a[axis] < b[axis]; });
  const size_t outliers = points.size() / 12;
  return {points[outliers][axis], points[points.size() - 1 - outliers][axis]};
}

vec2 within(vec2 texels, double most) {
  texels = glm::clamp(texels, 16.0F, 1e5F);
  return texels * static_cast<float>(std::min(1.0, std::sqrt(most / (texels.x * texels.y))));
}

FloorChart chart_of(const Floor& floor, vec2 centre, vec2 reach) {
  const vec4 chart(centre, reach);
  return {chart, {floor_warp(floor.low_mm, chart), floor_warp(floor.high_mm, chart)}};
}

/// The part of an upright vessel that is near the floor.
Bounds foot_of(const Vessel& vessel) {
  Bounds foot = bounds_of(vessel);
  if (vessel.placement.rotation_deg.x != 0 || vessel.placement.rotation_deg.z != 0) return foot;
  const Profile& outer = vessel.material->outer;
  const auto radius_mm = static_cast<float>(
      vessel.placement.scale * std::max(outer.points().front().x, outer.point_at(outer.length_mm() / 20).x));
  return {vessel.placement.position_mm - vec3(radius_mm, 0, radius_mm), vessel.placement.position_mm + radius_mm};
}

/// Rows have no height until paths have left them.
IrradianceMap path_map(vec2 texels, bool wraps) {
  const ivec2 size = halvable_size(glm::max(texels, 32.0F));
  return {std::vector<float>(size.x, 1), std::vector<float>(size.y, 0), wraps};
}

}  // namespace

template <class Land>
[[gnu::flatten]] void LightField::trace_photons(uint32_t first, int count, uint64_t seed, const Land& land) const {
  struct Photon {
    Sampler sampler;
    Emission emission;
    Path path;
    Hit hit;
    int bounces = 0;
  };
  const auto step = [&](Photon& photon) {
    const Hit& hit = photon.hit;
    Path& path = photon.path;
    if (!hit || (photon.bounces == 0 && !photon.emission.may_meet_first(world_, hit))) return false;
    const Bsdf bsdf = world_.meet(hit, path, photon.sampler);
    if (world_.is_layer(hit) ||
        (photon.bounces > 0 && (hit.thing == Hit::kFloor ? hit.front : bsdf.diffuse != vec3(0)))) {
      const float counted = through_coat(bsdf, -glm::dot(path.ray.direction, bsdf.normal)) / square(bsdf.ior);
      land(hit, photon.emission.power * path.weight * counted);
    }
    return ++photon.bounces < kMostBounces &&
           path.follow(hit, sample_specular(bsdf, path.ray.direction, photon.sampler), kLightestPhoton, photon.sampler);
  };
  std::vector<Photon> wave;
  for (int i = 0; i < count; ++i) {
    const Sampler sampler(first + i, seed);
    const Emission emission = beams_.emit(sampler);
    if (max_channel(emission.power) > 0) wave.push_back({sampler, emission, {emission.ray}});
    if (wave.size() < kWave && i + 1 < count) continue;
    follow_wave(world_, wave, step);
    wave.clear();
  }
}

LightField::LightField(Scene scene, const LightDetail& detail)
    : world_(std::move(scene)),
      lights_(world_.scene()),
      beams_(world_, lights_),
      detail_(detail),
      patches_(1 + 2 * world_.bodies().size()) {
  std::vector<vec3> on_floor;
  trace_photons(0, has_photons() ? kScouts : 0, mix_bits(kScoutStream), [&](const Hit& hit, vec3) {
    if (hit.thing == Hit::kFloor) on_floor.push_back(hit.point);
  });
  const auto scatters = [](const Object& object) {
    return object.surface.finish == Finish::kMatte || object.surface.finish == Finish::kGlossy;
  };
  const auto holds_milk = [](const Vessel& vessel) { return vessel.filling == Filling::kMilk; };
  const Scene& all = world_.scene();
  needs_cloud_ = has_photons() && (std::any_of(all.objects.begin(), all.objects.end(), scatters) ||
                                   std::any_of(all.vessels.begin(), all.vessels.end(), holds_milk));
  if (all.floor) lay_out_floor(std::move(on_floor));
  lay_out_layers();
  for (int patch = 0; patch < std::ssize(patches_); ++patch) {
    for (int row = 0; row < patches_[patch].paths.size().y; row += kBandRows) bands_.push_back({patch, row});
  }
}

void LightField::lay_out_floor(std::vector<vec3> landings) {
  const Floor& floor = *world_.scene().floor;
  const Bounds things = bounds_of(world_.scene());
  Bounds box = things;
  if (!landings.empty()) {
    const vec2 x = bulk_of(landings, 0), z = bulk_of(landings, 2);
    const float reach_mm = 8 * things.radius();
    for (int i = 0; i < 2; ++i) box.add(glm::clamp(vec3(x[i], 0, z[i]), things.low - reach_mm, things.high + reach_mm));
  }
  const vec2 centre = glm::clamp(vec2(box.centre().x, box.centre().z), floor.low_mm, floor.high_mm);
  const vec2 reach = glm::max(0.6F * vec2(box.high.x - box.low.x, box.high.z - box.low.z),
                              (detail_.for_rasteriser ? 1.5F : 0.8F) * things.radius());
  chart_ = chart_of(floor, centre, reach);
  const vec2 middle = glm::clamp(vec2(things.centre().x, things.centre().z), floor.low_mm, floor.high_mm);
  wide_chart_ = detail_.for_rasteriser ? chart_ : chart_of(floor, middle, vec2(kWideReach * things.radius()));

  const auto texels_in = [&](const FloorChart& chart) {
    const vec2 span_mm =
        vec2(chart.chart.z, chart.chart.w) * vec2(chart.ends.z - chart.ends.x, chart.ends.w - chart.ends.y);
    return within(span_mm / (kFloorTexel * detail_.finest_mm), detail_.most_texels);
  };
  const vec2 texels = texels_in(chart_);
  const ivec2 size = halvable_size(has_photons() ? texels : vec2(0));
  std::array<std::vector<float>, 2> steps;
  for (int axis = 0; axis < 2; ++axis) {
    const auto edge = [&](int i) { return chart_.xz_mm(dvec2(static_cast<double>(i) / size[axis]))[axis]; };
    for (int i = 0; i < size[axis]; ++i) steps[axis].push_back(edge(i + 1) - edge(i));
  }
  patches_[0].photons = IrradianceMap(steps[0], steps[1], false);
  patches_[0].paths = path_map(texels_in(wide_chart_) / kBouncedCoarseness, false);
  mark_contacts();
}

void LightField::mark_contacts() {
  constexpr int kMargin = 3;
  const Scene& scene = world_.scene();
  const ivec2 size = patches_[0].paths.size();
  contacts_ = Grid<char>(size.x, size.y);
  const auto mark = [&](const Bounds& box) {
    const ivec2 low = glm::max(ivec2(wide_chart_.uv(box.low) * vec2(size)) - kMargin, 0);
    const ivec2 high = glm::min(ivec2(wide_chart_.uv(box.high) * vec2(size)) + kMargin, size - 1);
    const float texel_mm =
        glm::distance(wide_chart_.xz_mm(dvec2(low) / dvec2(size)), wide_chart_.xz_mm(dvec2(low + 1) / dvec2(size)));
    if (box.low.y > 2 * kMargin * texel_mm || low.x > high.x) return;
    for (int y = low.y; y <= high.y; ++y) std::fill_n(&contacts_(low.x, y), high.x - low.x + 1, 1);
  };
  for (const Object& object : scene.objects) {
    if (object.shape != Shape::kSphere && object.surface.finish != Finish::kGlass) mark(bounds_of(object));
  }
  for (const Vessel& vessel : scene.vessels) {
    if (vessel.material->opaque) mark(foot_of(vessel));
  }
}

void LightField::lay_out_layers() {
  const auto count = static_cast<int>(world_.bodies().size());
  for (int vessel = 0; vessel < count; ++vessel) {
    const Profile& layer = world_.bodies()[vessel].shells.layer;
    if (layer.empty()) continue;
    const double scale = world_.scene().vessels[vessel].placement.scale;
    const vec2 extent_mm = scale * dvec2(kTurn * layer.max_radius_mm(), layer.length_mm());
    const vec2 texels = within(extent_mm / (kLayerTexel * detail_.finest_mm), detail_.most_texels / 4 / count);
    const ivec2 size = halvable_size(has_photons() ? texels : vec2(0));
    std::vector<float> heights;
    for (int row = 0; row < size.y; ++row) {
      heights.push_back(
          static_cast<float>(scale * layer.point_at(layer.arc_at_v((row + 0.5) / size.y)).x * extent_mm.y / size.y));
    }
    for (const int side : {1, 2}) {
      patches_[2 * vessel + side] = {
          .thing = vessel,
          .front = side == 1,
          .photons = {std::vector(size.x, static_cast<float>(kTurn / size.x)), heights, true},
          .paths = path_map(within(texels / kBouncedCoarseness, 16000), true)};
    }
  }
}

std::pair<int, vec2> LightField::locate(const Hit& hit) const {
  if (hit.thing == Hit::kFloor) return {0, chart_.uv(hit.point)};
  if (world_.is_layer(hit)) return {2 * hit.thing + (hit.front ? 1 : 2), hit.uv};
  return {-1, vec2(0)};
}

void LightField::add_photons(long count, const std::function<void(const PhotonCloud::Landing&, float)>& elsewhere) {
  if (!has_photons()) return;
  const long first = photons_ / kBatch, batches = 2 * ((count + 2L * kBatch - 1) / (2L * kBatch));
  parallel_in_order(static_cast<int>(batches), [&](int i) {
    // Batches take turns between the halves, and each half runs on through a sequence of its own.
    const long batch = first + i, start = batch / 2 * kBatch;
    const uint64_t seed = Random(detail_.seed, kMapStream + 8 * (batch % 2 + 2 * (start >> 24))).bits();
    std::vector<Deposit> deposits;
    std::vector<PhotonCloud::Landing> others;
    deposits.reserve(2L * kBatch);
    trace_photons(start & 0xffffff, kBatch, seed, [&](const Hit& hit, vec3 power) {
      const auto [patch, uv] = locate(hit);
      if (patch >= 0) deposits.push_back({patch, patches_[patch].photons.texel_at(uv), power});
      if (patch < 0 && elsewhere) others.push_back({hit.point, hit.face, power, PhotonCloud::surface_of(hit)});
    });
    return [this, batch, &elsewhere, landed = std::move(deposits), unmapped = std::move(others)] {
      for (const PhotonCloud::Landing& landing : unmapped) elsewhere(landing, batch % 2 == 0 ? 1 : -1);
      constexpr size_t kAhead = 24;
      for (size_t k = 0; k < landed.size(); ++k) {
        if (k + kAhead < landed.size()) patches_[landed[k + kAhead].patch].photons.prefetch(landed[k + kAhead].texel);
        patches_[landed[k].patch].photons.add(landed[k].texel, landed[k].light, batch % 2 == 0 ? 1 : -1);
      }
    };
  });
  photons_ += batches * kBatch;
}

void LightField::resolve_photons() {
  const auto photons = static_cast<float>(std::max(photons_, 1L));
  parallel_for(static_cast<int>(patches_.size()), [&](int i) {
    if (!patches_[i].photons.empty())
      patches_[i].focused = patches_[i].photons.resolve(1 / photons, kSignificance, kTexelsAPhoton * photons);
  });
}

void LightField::renew_cloud(long count) {
  if (!needs_cloud_) return;
  const auto batches = static_cast<int>((count + kBatch - 1) / kBatch);
  const uint64_t seed = Random(detail_.seed, kCloudStream + 8 * clouds_++).bits();
  std::vector<PhotonCloud::Landing> all;
  parallel_in_order(batches, [&](int batch) {
    std::vector<PhotonCloud::Landing> landings;
    trace_photons(batch * kBatch, kBatch, seed, [&](const Hit& hit, vec3 power) {
      if (locate(hit).first < 0) landings.push_back({hit.point, hit.face, power, PhotonCloud::surface_of(hit)});
    });
    return [&all, landed = std::move(landings)] { all.insert(all.end(), landed.begin(), landed.end()); };
  });
  const float radius_mm = kCloudRadius * detail_.finest_mm * std::pow(static_cast<float>(clouds_), -1.0F / 6);
  cloud_ = PhotonCloud(all, radius_mm, 1 / static_cast<float>(batches * kBatch));
}

}  // namespace milkink
