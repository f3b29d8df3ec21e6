#pragma once

#include "preview/realtime/passes/occlusion.h"
#include "preview/realtime/passes/painter.h"
#include "preview/realtime/passes/suns.h"
#include "preview/realtime/preview.h"

namespace milkink {

/// Draws a scene a frame at a time, and keeps what has not changed. It needs a current OpenGL context.
///
/// Light does not depend on the camera: photons come first, and then the cube maps. The picture then settles as the
/// mean of passes that each look through another part of the pixel, the lens and the lights.
class Renderer {
 public:
  /// The scene, or anything in it but the camera, has changed.
  void show(const Scene& scene, const PreviewSettings& settings, ivec2 size);
  void look(const View& camera);
  void expose(float exposure_ev) { scene_.camera.exposure_ev = exposure_ev; }
  /// Changes only as much as the new settings or size call for. Returns whether the picture must be drawn again.
  bool adjust(const PreviewSettings& settings, ivec2 size);
  /// What the wipe shows: radiance, or else a picture that is shown as it is. It may be empty.
  void set_overlay(const Image& image, bool is_radiance);

  /// A frame for while things move, at that share of the size each way.
  void draw_quickly(float scale);
  /// A frame that is nearer to the settled picture.
  void refine();
  /// Goes straight to the settled picture, which does not depend on timing. Returns the seconds of the quickest pass.
  double settle();
  bool settled() const;

  /// The last frame in 8-bit sRGB, with its bottom row first.
  const gl::Texture& present();
  /// The last frame, linear, and through the tone curve if `toned`.
  Image picture(bool toned);

  PreviewFigures figures() const;

 private:
  bool is_lit() const { return settings_.show == Show::kPicture; }
  bool has_occlusion() const;
  /// Shares out what the budget leaves between shadows and cube maps.
  void allot_memory();
  void place_lights(int pass);
  /// Until a round has ended, or for about that long.
  void draw_cube_maps(double seconds);
  void take_photons(PhotonLight::Pace pace);
  void draw_pass(ivec2 size, int pass);
  void add_pass();
  void compose(const gl::Texture& target, bool toned, const char* defines);

  Suns suns_;
  Lit lit_;
  Painter painter_{lit_};
  Occlusion occlusion_;
  gl::Framebuffer framebuffer_;
  gl::Texture frame_, mean_, presented_, overlay_;
  /// The last frame: one of the above, or the occlusion's.
  const gl::Texture* last_ = nullptr;

  /// With its lights where they start. The stage has them at the settings' time.
  Scene scene_;
  PreviewSettings settings_;
  ivec2 size_{0};
  size_t shadow_bytes_ = 0;
  bool overlay_is_radiance_ = false;
  /// The passes in the mean, the passes drawn, and the one that the lights stand for.
  int passes_ = 0, drawn_ = 0, lights_pass_ = 0;
  /// The last frame's share of the size, and the shadows' side: 0 once they are out of date.
  float scale_ = 0.5F;
  int shadow_side_ = 0;
};

}  // namespace milkink
