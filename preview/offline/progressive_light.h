#pragma once

#include "preview/offline/floor_chart.h"
#include "preview/offline/object_caustics.h"
#include "preview/scene/scene.h"

namespace milkink {

class LightField;

/// The light that only photons and paths can find, as pictures of irradiance in W/m² for a rasteriser.
struct LightMaps {
  /// All the light on each side of a vessel's layer, direct light and the environment's too, over n² (see
  /// core/optics/layer.glsl). u is a map's, and v is `LatheHit::v` on `Shells::layer`. Empty for plain glass.
  struct Layer {
    Image front, back;
  };
  std::vector<Layer> layers;

  /// On the floor, at `chart.uv(point)`. Add the lights' direct light, with vessels and all objects casting full
  /// shadows. Empty with no floor.
  /// `caustics` is what the lights send by way of glass and metal: coloured shadows too.
  Image floor_caustics;
  /// `bounced` is the rest: the environment with its occlusion, and the glow of everything else. The bright parts of an
  /// environment picture count as a light, so their direct light is here too.
  Image floor_bounced;
  FloorChart chart;

  /// What the lights send to objects by way of glass and metal.
  ObjectCaustics::Maps object_caustics;

  long photons = 0;
};

/// Refines a scene's `LightMaps` a little at a time. They do not depend on the camera. Make a new one when anything
/// else changes. One thread at a time may use it, and it works on all of the process's threads.
class ProgressiveLight {
 public:
  /// `texels` bounds the size of the floor's caustics, and a layer has a quarter of that.
  explicit ProgressiveLight(const Scene& scene, int texels = 250000);
  ~ProgressiveLight();
  ProgressiveLight(const ProgressiveLight&) = delete;
  ProgressiveLight& operator=(const ProgressiveLight&) = delete;

  /// Traces this many more photons, and paths to match, and returns the maps so far. A core traces about two million
  /// a second. 20,000 give a rough picture and 4 million a clean one. The pictures grow in size as photons come.
  LightMaps refine(long photons);

 private:
  std::unique_ptr<LightField> field_;
  ObjectCaustics on_objects_;
};

}  // namespace milkink
