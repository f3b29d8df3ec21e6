#include "preview/realtime/renderer.h"

#include <bit>

#include "core/base/process.h"
#include "core/base/progress.h"
#include "preview/realtime/gl/context.h"

namespace milkink {
namespace {

constexpr size_t kMb = 1 << 20;
/// While the light still changes, the picture is a running mean of only this many passes.
constexpr int kPassesOfStaleLight = 3;
constexpr double kCubeMapSecondsAFrame = 0.012;
constexpr int kLargestShadow = 2048, kSmallestShadow = 256;

size_t budget_of(const PreviewSettings& settings) { return settings.memory_mb * kMb; }

Image flipped(const Grid<vec4>& bottom_up) {
  Image image(bottom_up.width, bottom_up.height);
  for (int y = 0; y < image.height; ++y) {
    std::copy_n(&bottom_up(0, image.height - 1 - y), image.width, &image(0, y));
  }
  return image;
}

}  // namespace

void Renderer::show(const Scene& scene, const PreviewSettings& settings, ivec2 size) {
  scene_ = scene;
  settings_ = settings;
  size_ = size;
  if (const auto& picture = scene.environment.picture.image; picture != suns_.source) {
    suns_ = picture ? find_suns(picture) : Suns();
  }
  lit_.stage.show(with_suns_as_lights(scene_at(scene, settings.time_s), suns_), budget_of(settings) / 2);
  lit_.sky.show(lit_.stage.scene());
  allot_memory();
  place_lights(0);
  const vec3 sky = lit_.sky.irradiance_from_above();
  lit_.photons.restart(lit_.stage.scene(), std::lround(settings.photons * 1e6), (lit_.lights.on_floor() + sky) / 5.0F,
                       sky);
  lit_.cubes.unsettle();
  passes_ = 0;
}

void Renderer::look(const View& camera) {
  scene_.camera = camera;
  passes_ = 0;
}

bool Renderer::adjust(const PreviewSettings& settings, ivec2 size) {
  if (settings.time_s != settings_.time_s || settings.photons != settings_.photons) {
    show(Scene(scene_), settings, size);
    return true;
  }
  // These need nothing to be drawn again.
  settings_.wipe = settings.wipe, settings_.wipe_at = settings.wipe_at, settings_.render_s = settings.render_s;
  if (settings == settings_ && size == size_) return false;
  if (settings.glass != settings_.glass) lit_.cubes.unsettle();
  settings_ = settings;
  size_ = size;
  allot_memory();
  passes_ = 0;
  return true;
}

void Renderer::set_overlay(const Image& image, bool is_radiance) {
  overlay_ = image.empty() ? gl::Texture() : gl::Texture(image, {.filter = gl::Filter::kMipmaps});
  overlay_is_radiance_ = is_radiance;
}

bool Renderer::has_occlusion() const {
  // Photons give the floor and the vessels theirs.
  return settings_.show == Show::kOcclusion || (settings_.occlusion != OcclusionMode::kNone && !scene_.objects.empty());
}

void Renderer::allot_memory() {
  // Bytes a pixel: the frame, its depth, the mean, what is presented, the floor's picture and the occlusion's.
  const size_t per_pixel = 8 + 4 + 16 + 16 + 11 + (has_occlusion() ? 24 : 0);
  const size_t photon_maps = (scene_.objects.empty() ? 6 : 12) * kMb;
  const size_t taken = lit_.stage.bytes() + per_pixel * size_.x * size_.y + photon_maps;
  // If what cannot shrink takes it all, the budget is overrun by a little rather than leave nothing to reflect.
  const size_t budget = budget_of(settings_), left = std::max(budget - std::min(taken, budget), budget / 16);
  shadow_bytes_ = left / 3;
  shadow_side_ = 0;
  lit_.cubes.allot(lit_.stage, settings_.glass, size_.y, left - shadow_bytes_,
                   lit_.sky.irradiance_from_above() / static_cast<float>(kPi));
}

void Renderer::place_lights(int pass) {
  const auto wanted = static_cast<unsigned>(static_cast<float>(size_.y) * scale_ * 4 / 3);
  const int side = std::clamp(static_cast<int>(std::bit_ceil(wanted)), kSmallestShadow, kLargestShadow);
  if (side <= shadow_side_ && (pass == lights_pass_ || !lit_.lights.have_size())) return;
  lit_.lights.place(lit_.stage, pass, side, shadow_bytes_, lit_.programs);
  lights_pass_ = pass;
  shadow_side_ = side;
}

void Renderer::draw_cube_maps(double seconds) {
  if (lit_.cubes.settled()) return;
  place_lights(0);
  const double end_s = process_age_s() + seconds;
  const auto draw_face = [&](const Eye& eye, gl::Attachment face, int thing) {
    painter_.draw({.eye = eye, .glass = settings_.glass, .brightest = kBrightestWhenCoarse, .without = thing}, face);
  };
  while (!lit_.cubes.draw_next(draw_face)) {
    glFinish();  // so that the clock counts the drawing
    if (process_age_s() >= end_s) break;
  }
}

void Renderer::take_photons(PhotonLight::Pace pace) {
  if (lit_.photons.advance(pace)) lit_.cubes.unsettle();
}

void Renderer::draw_pass(ivec2 size, int pass) {
  if (frame_.size() != size) painter_.forget_sizes();
  frame_.reshape({.size = size, .filter = gl::Filter::kNearest});
  last_ = &frame_;
  Painting painting = {.eye = eye_of(scene_.camera, size, pass), .glass = settings_.glass, .pass = pass};
  if (is_map(settings_.show)) {
    painter_.draw_map(painting.eye, settings_.show, {&frame_});
    return;
  }
  if (has_occlusion()) {
    const float radius_mm = settings_.occlusion_mm > 0 ? settings_.occlusion_mm : usual_occlusion_mm(scene_);
    painting.occlusion = &occlusion_.draw(lit_.stage, painting.eye, {settings_.occlusion, radius_mm, pass, !is_lit()},
                                          painter_.depth(size), lit_.programs);
  }
  if (!is_lit()) {
    last_ = painting.occlusion;
    return;
  }
  place_lights(pass);
  painter_.draw(painting, {&frame_});
}

void Renderer::draw_quickly(float scale) {
  scale_ = scale;
  if (is_lit()) {
    take_photons(PhotonLight::Pace::kRough);
    draw_cube_maps(kCubeMapSecondsAFrame);
  }
  draw_pass(glm::max(ivec2(vec2(size_) * scale), 1), 0);
  passes_ = 0;
}

void Renderer::add_pass() {
  drawn_ = passes_ == 0 ? 1 : drawn_ + 1;
  draw_pass(size_, drawn_);
  mean_.reshape({.size = size_, .format = GL_RGBA32F, .filter = gl::Filter::kNearest});
  framebuffer_.draw_into({&mean_});
  if (passes_ == 0) gl::clear({});
  const gl::Enabled blending(GL_BLEND);
  glBlendColor(0, 0, 0, 1.0F / static_cast<float>(++passes_));
  glBlendFunc(GL_CONSTANT_ALPHA, GL_ONE_MINUS_CONSTANT_ALPHA);
  lit_.programs.use("screen.vert", "accumulate.frag").set("u_picture", *last_);
  lit_.programs.cover_viewport();
  last_ = &mean_;
}

void Renderer::refine() {
  scale_ = 1;
  if (is_lit() && !(lit_.photons.settled() && lit_.cubes.settled())) {
    // Once the picture has caught up with the light, more passes would only take the photons' processor time.
    if (passes_ > kPassesOfStaleLight && lit_.cubes.settled()) lit_.photons.wait(0.1);
    take_photons(PhotonLight::Pace::kGradual);
    draw_cube_maps(8 * kCubeMapSecondsAFrame);
    passes_ = std::min(passes_, kPassesOfStaleLight);
  }
  add_pass();
}

double Renderer::settle() {
  scale_ = 1;
  Progress progress("Settling", 3);
  while (is_lit() && !lit_.photons.settled()) {
    take_photons(PhotonLight::Pace::kAtOnce);
    lit_.photons.wait(1);
  }
  progress.advance();
  while (is_lit() && !lit_.cubes.settled()) draw_cube_maps(1);
  progress.advance();
  double quickest_s = 1e9;
  while (!settled()) {
    const double start_s = process_age_s();
    add_pass();
    glFinish();
    quickest_s = std::min(quickest_s, process_age_s() - start_s);
    progress.advance(1.0 / settings_.passes);
  }
  gl::check_errors();
  return quickest_s;
}

bool Renderer::settled() const {
  return passes_ >= settings_.passes && (!is_lit() || (lit_.photons.settled() && lit_.cubes.settled()));
}

void Renderer::compose(const gl::Texture& target, bool toned, const char* defines) {
  const bool flat = settings_.flat && is_map(settings_.show) && settings_.vessel < std::ssize(scene_.vessels);
  const bool wiped = settings_.wipe != Wipe::kNone && !overlay_.empty() && is_lit();
  const gl::Program& program = lit_.programs.use("screen.vert", "present.frag",
                                                 fmt::format("{} {} {}", defines, flat || wiped ? "OVERLAY" : "",
                                                             settings_.show == Show::kOcclusion ? "GREY" : ""));
  const float gain = toned && is_lit() ? std::exp2(scene_.camera.exposure_ev) : 0;
  program.set("u_picture", *last_).set("u_gain", gain);
  if (flat || wiped) {
    const gl::Texture& overlay =
        flat ? lit_.stage.texture(map_of(scene_.vessels[settings_.vessel], settings_.show)) : overlay_;
    if (flat) overlay.use_level(static_cast<float>(target.size().x));
    // A map fits inside the picture. A wipe's picture has the camera's own angle from top to bottom.
    const vec2 ratio = vec2(size_) / vec2(overlay.size());
    const vec2 scale = ratio / (flat ? std::min(ratio.x, ratio.y) : ratio.y);
    program.set("u_overlay", overlay).set("u_overlay_scale", scale * vec2(1, -1));
    program.set("u_wipe", flat ? 0 : settings_.wipe_at).set("u_overlay_gain", overlay_is_radiance_ ? gain : 0);
  }
  framebuffer_.draw_into({&target});
  lit_.programs.cover_viewport();
}

const gl::Texture& Renderer::present() {
  presented_.reshape({.size = last_->size(), .format = GL_RGBA8});
  compose(presented_, true, "SRGB");
  return presented_;
}

Image Renderer::picture(bool toned) {
  const gl::Texture target({.size = last_->size(), .format = GL_RGBA32F, .filter = gl::Filter::kNearest});
  compose(target, toned, "");
  const Grid<vec4> pixels = target.download();
  gl::check_errors();
  return flipped(pixels);
}

PreviewFigures Renderer::figures() const {
  return {.device = gl::device_name(),
          .photons = lit_.photons.photons(),
          .passes = passes_,
          .cube_maps = lit_.cubes.count(),
          .cube_side = lit_.cubes.largest_side(),
          .cube_rounds = lit_.cubes.rounds(),
          .memory_mb = static_cast<double>(gl::peak_bytes()) / kMb};
}

}  // namespace milkink
