#include "preview/realtime/passes/photon_light.h"

namespace milkink {
namespace {

constexpr long kFirstBatch = 30000, kLargestBatch = 1000000;

void fill(gl::Texture& texture, const Image& map, GLenum wrap_u = GL_CLAMP_TO_EDGE) {
  static const Image black(1, 1);
  const Image& held = map.empty() ? black : map;
  texture.reshape({.size = held.size(), .wrap_u = wrap_u});
  texture.upload(held.pixels.data(), 3);
}

}  // namespace

void PhotonLight::restart(const Scene& scene, long photons, vec3 guess, vec3 open_sky) {
  work_ = std::make_shared<Work>();
  work_->scene = scene;
  running_ = done_ = 0;
  wanted_ = photons;
  if (!caustics_.empty() && layers_.size() == scene.vessels.size()) return;
  const Image plain(1, 1, guess);
  upload({.layers = std::vector<LightMaps::Layer>(scene.vessels.size(), {plain, plain}),
          .floor_bounced = Image(1, 1, open_sky)});
}

bool PhotonLight::advance(Pace pace) {
  bool changed = false;
  if (batch_.valid()) {
    if (batch_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return false;
    // While things keep moving every batch is late, and the latest is the best there is.
    const LightMaps maps = batch_.get();
    changed = maps.layers.size() == layers_.size() && (running_ > 0 || maps.photons <= 4 * kFirstBatch);
    if (changed) upload(maps);
    done_ += running_;
  }
  if (settled() || (pace == Pace::kRough && current())) return changed;
  running_ =
      std::min(wanted_ - done_, pace == Pace::kAtOnce ? wanted_ : std::clamp(3 * done_, kFirstBatch, kLargestBatch));
  batch_ = std::async(std::launch::async, [work = work_, photons = running_] {
    if (!work->light) work->light.emplace(work->scene);
    return work->light->refine(photons);
  });
  return changed;
}

void PhotonLight::wait(double seconds) const {
  if (batch_.valid()) batch_.wait_for(std::chrono::duration<double>(seconds));
}

void PhotonLight::upload(const LightMaps& maps) {
  photons_ = maps.photons;
  chart_ = maps.chart;
  fill(caustics_, maps.floor_caustics);
  fill(bounced_, maps.floor_bounced);
  const ObjectCaustics::Maps& objects = maps.object_caustics;
  centre_mm_ = objects.centre_mm;
  fill(on_objects_, objects.irradiance, GL_REPEAT);
  reach_ =
      gl::Texture(objects.reach_mm.empty() ? Grid<vec2>(1, 1) : objects.reach_mm, {.filter = gl::Filter::kNearest});
  layers_.resize(maps.layers.size());
  for (size_t i = 0; i < layers_.size(); ++i) {
    fill(layers_[i].front, maps.layers[i].front, GL_REPEAT);
    fill(layers_[i].back, maps.layers[i].back, GL_REPEAT);
  }
}

void PhotonLight::set_floor(const gl::Program& program) const {
  program.set("u_floor_caustics", caustics_).set("u_floor_bounced", bounced_);
  program.set("u_chart", chart_.chart).set("u_chart_ends", chart_.ends);
}

void PhotonLight::set_objects(const gl::Program& program) const {
  program.set("u_caustics", on_objects_).set("u_caustics_reach", reach_).set("u_caustics_centre", centre_mm_);
}

void PhotonLight::set_layer(const gl::Program& program, int vessel) const {
  program.set("u_front_light", layers_[vessel].front).set("u_back_light", layers_[vessel].back);
}

}  // namespace milkink
