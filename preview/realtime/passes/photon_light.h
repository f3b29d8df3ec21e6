#pragma once

#include <future>

#include "preview/offline/progressive_light.h"
#include "preview/realtime/gl/program.h"

namespace milkink {

/// Keeps the offline renderer's photon maps on the graphics card. Photons are traced in the background, and after a
/// change the old maps stay until the first new ones come.
class PhotonLight {
 public:
  /// The scene has changed. `guess` is the irradiance that layers are given if there are no maps for them yet, and
  /// `open_sky` is the floor's.
  void restart(const Scene& scene, long photons, vec3 guess, vec3 open_sky);

  enum class Pace {
    kRough,    // gets a first map, and then leaves the processor to the picture
    kGradual,  // in growing batches
    kAtOnce,   // in one batch
  };
  /// Takes in a batch that has ended and starts the next. Returns whether the maps changed.
  bool advance(Pace pace);
  /// Until the batch has ended, or that long.
  void wait(double seconds) const;

  /// The maps are of the present scene, or are so and have all their photons.
  bool current() const { return done_ > 0; }
  bool settled() const { return done_ >= wanted_; }
  long photons() const { return photons_; }

  /// Set the maps of floor.glsl, of object.frag and of vessel.glsl.
  void set_floor(const gl::Program& program) const;
  void set_objects(const gl::Program& program) const;
  void set_layer(const gl::Program& program, int vessel) const;

 private:
  struct Layer {
    gl::Texture front, back;
  };
  /// One scene's work. A batch shares it, so that it can outlive a restart.
  struct Work {
    Scene scene;
    std::optional<ProgressiveLight> light;
  };

  void upload(const LightMaps& maps);

  std::shared_ptr<Work> work_;
  std::future<LightMaps> batch_;
  /// The size of the running batch, or 0 if it is for an earlier scene.
  long running_ = 0;
  long done_ = 0, wanted_ = 0, photons_ = 0;
  FloorChart chart_;
  gl::Texture caustics_, bounced_, on_objects_, reach_;
  vec3 centre_mm_{0};
  std::vector<Layer> layers_;
};

}  // namespace milkink
