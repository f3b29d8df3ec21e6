#pragma once

// The light on a scene's diffuse surfaces, in three parts that share no path:
//   direct   straight from a source, found by a shadow ray
//   focused  from a source that met a vessel, glass or metal first and nothing diffuse since, carried by photons
//   bounced  the rest, the dim environment too, found by paths that leave the surface
// The floor and each side of each layer keep the last two in maps. A layer's direct light comes as photons as well.

#include <functional>

#include "preview/offline/beams.h"
#include "preview/offline/floor_chart.h"
#include "preview/offline/irradiance_map.h"
#include "preview/offline/photon_cloud.h"

namespace milkink {

/// How finely light is kept.
struct LightDetail {
  /// The finest detail that matters at the scene's centre, such as a pixel's width there.
  float finest_mm = 1;
  /// For photons on the floor. The other maps are sized to match.
  double most_texels = 1e6;
  uint64_t seed = 0;
  /// Keeps both of the floor's maps in one chart, and adds the direct light of an environment's bright parts to the
  /// bounced one.
  bool for_rasteriser = false;
};

/// Irradiance over n², in W/m².
struct Irradiance {
  vec3 direct{0}, focused{0}, bounced{0};
};

/// The light that a rough reflection takes straight from the sources narrower than `narrower_than`.
struct Highlight {
  float alpha = 0, narrower_than = 0;
  vec3 incoming{0};
};

class LightField {
 public:
  /// The maps of the floor, or of one side of a layer.
  struct Patch {
    int thing = Hit::kFloor;
    bool front = true;
    IrradianceMap photons, paths;
    IrradianceMap::Resolved focused;
    Image bounced;
  };

  LightField(Scene scene, const LightDetail& detail);

  const World& world() const { return world_; }
  const Emitters& lights() const { return lights_; }
  const FloorChart& floor_chart() const { return chart_; }
  /// The floor's, and then each vessel's front and back. Those of a surface that is absent are empty.
  const std::vector<Patch>& patches() const { return patches_; }
  bool has_photons() const { return !beams_.empty(); }
  bool has_maps() const { return !bands_.empty(); }
  long photon_count() const { return photons_; }

  // To refine: add photons, resolve them, add paths, which need the photons, and resolve those. Counts are rounded
  // up. The result depends on the calls alone, and not on the threads.
  /// `elsewhere` is given, in order, the photons that land where there is no map, and their half.
  void add_photons(long count, const std::function<void(const PhotonCloud::Landing&, float)>& elsewhere = {});
  void resolve_photons();
  void add_paths(long count);
  void resolve_paths();
  /// Replaces the photons on surfaces that have no map with new ones, if any land there.
  void renew_cloud(long count);

  /// On the side that was hit. It may trace rays.
  Irradiance irradiance(const Hit& hit, const Bsdf& bsdf, Sampler& sampler) const;
  /// On the far side of a layer.
  Irradiance behind(const Hit& hit) const;
  /// The radiance of a highlight.
  vec3 highlight(const Hit& hit, const Bsdf& bsdf, const Highlight& lobe, Sampler& sampler) const;

 private:
  struct Deposit {
    int patch, texel;
    vec3 light;
  };
  /// Paths leave a few rows of a map at a time.
  static constexpr int kBandRows = 4;
  struct Band {
    int patch, first_row;
  };

  template <class Land>
  void trace_photons(uint32_t first, int count, uint64_t seed, const Land& land) const;
  void lay_out_floor(std::vector<vec3> landings);
  void lay_out_layers();
  void mark_contacts();

  /// The patch that holds a hit, or -1, and where.
  std::pair<int, vec2> locate(const Hit& hit) const;
  template <class Response>
  vec3 from_sources(const Hit& hit, Sampler& sampler, const Response& response) const;
  vec3 direct(const Hit& hit, const Bsdf& bsdf, Sampler& sampler) const;
  /// One sample of the bounced irradiance, from a path that leaves in the direction `u`.
  vec3 gather(const Hit& from, const Bsdf& bsdf, vec2 u, Sampler& sampler) const;
  void gather_band(const Band& band, long sweep, std::vector<Deposit>& deposits) const;

  World world_;
  Emitters lights_;
  Beams beams_;
  LightDetail detail_;
  /// For photons, and for bounced light, which reaches further and has less detail.
  FloorChart chart_, wide_chart_;
  std::vector<Patch> patches_;
  /// Where the floor's bounced light changes too quickly for its map: at the feet of opaque things.
  Grid<char> contacts_;
  std::vector<Band> bands_;
  PhotonCloud cloud_;
  bool needs_cloud_ = false;
  long photons_ = 0, bands_done_ = 0, clouds_ = 0;
};

}  // namespace milkink
