#include "preview/realtime/window/controls.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include "preview/realtime/window/handling.h"

namespace milkink {
namespace {

constexpr float kDegreesAHeight = 180, kGrip = 0.02F;  // a drag of the window's height; and as a share of that height
/// With more lights than this, only the chosen one has a handle.
constexpr int kMostHandles = 8;

template <class Enum>
Enum after(Enum value, const std::vector<std::string>& names) {
  return static_cast<Enum>((static_cast<size_t>(value) + 1) % names.size());
}

/// In units of the window's height.
vec2 span_of(const View& camera, vec2 from, vec2 to) {
  return (to - from) * vec2(camera.size) / static_cast<float>(camera.size.y);
}

}  // namespace

std::optional<vec2> handle_of(Session& session, int light) {
  const Scene& scene = session.scene();
  if (!session.panel_shown || session.settings.show != Show::kPicture) return {};
  if (light != session.light && std::ssize(scene.lights) > kMostHandles) return {};
  return place_of(scene.camera, light_at(scene.lights[light], session.settings.time_s).position_mm);
}

void Controls::press(int button, int modifiers) {
  const Scene& scene = session_.scene();
  drag_ = button == GLFW_MOUSE_BUTTON_LEFT ? Drag::kOrbit : Drag::kPan;
  if (drag_ == Drag::kPan) return;
  if ((modifiers & GLFW_MOD_SHIFT) != 0) {
    drag_ = Drag::kSwingLight;
    return;
  }
  if ((modifiers & GLFW_MOD_CONTROL) != 0) {
    const std::optional<Picked> picked = pick(scene, place_);
    drag_ = picked ? Drag::kThing : Drag::kNone;
    if (picked) thing_ = picked->thing, held_mm_ = picked->point_mm;
    if (picked && thing_ < std::ssize(scene.vessels)) session_.settings.vessel = thing_;
    return;
  }
  if (session_.settings.wipe != Wipe::kNone && std::abs(place_.x - session_.settings.wipe_at) < kGrip)
    drag_ = Drag::kWipe;
  for (int i = 0; i < std::ssize(scene.lights); ++i) {
    const std::optional<vec2> handle = handle_of(session_, i);
    if (handle && glm::length(span_of(scene.camera, *handle, place_)) < kGrip) drag_ = Drag::kLight, session_.light = i;
  }
}

void Controls::move_to(vec2 place) {
  const vec2 from = std::exchange(place_, place);
  Scene& scene = session_.scene();
  const vec2 angles_deg = kDegreesAHeight * span_of(scene.camera, from, place);
  if (drag_ == Drag::kOrbit) {
    session_.move_camera(orbited(scene.camera, angles_deg * vec2(-1, 1), scene.floor.has_value()));
  } else if (drag_ == Drag::kPan) {
    session_.move_camera(panned(scene.camera, from, place));
  } else if (drag_ == Drag::kWipe) {
    session_.settings.wipe_at = std::clamp(place.x, 0.0F, 1.0F);
  } else if (drag_ == Drag::kThing && thing_ < std::ssize(scene.vessels) + std::ssize(scene.objects)) {
    const vec3 move_mm = move_on_level(scene.camera, held_mm_, from, place);
    placement_of(scene, thing_).position_mm += move_mm;
    held_mm_ += move_mm;
    session_.scene_changed();
  } else if ((drag_ == Drag::kLight || drag_ == Drag::kSwingLight) && session_.light < std::ssize(scene.lights)) {
    // The light is taken hold of where it is now.
    scene = scene_at(scene, std::exchange(session_.settings.time_s, 0));
    Light& light = scene.lights[session_.light];
    light.position_mm = drag_ == Drag::kLight
                            ? light.position_mm + move_in_depth(scene.camera, light.position_mm, from, place)
                            : swung(light.position_mm, light.target_mm, angles_deg * vec2(1, -1));
    session_.scene_changed();
  }
}

void Controls::scroll(float steps) {
  session_.move_camera(zoomed(session_.scene().camera, steps, bounds_of(session_.scene()).radius()));
}

void Controls::key(int key, int modifiers) {
  PreviewSettings& settings = session_.settings;
  if (key >= GLFW_KEY_1 && key < GLFW_KEY_1 + std::ssize(kShowNames))
    settings.show = static_cast<Show>(key - GLFW_KEY_1);
  if (key == GLFW_KEY_M) settings.flat = !settings.flat;
  if (key == GLFW_KEY_G) settings.glass = after(settings.glass, kGlassModeNames);
  if (key == GLFW_KEY_O) settings.occlusion = after(settings.occlusion, kOcclusionNames);
  if (key == GLFW_KEY_W) {
    const Wipe next = after(settings.wipe, kWipeNames);
    session_.set_wipe(next == Wipe::kPhotograph && !has_photograph(session_.scene(), settings.vessel) ? Wipe::kRender
                                                                                                      : next);
  }
  if (key == GLFW_KEY_F) session_.reset_camera();
  if (key == GLFW_KEY_H) session_.panel_shown = !session_.panel_shown;
  if (key == GLFW_KEY_R) session_.start_render(true);
  if (key == GLFW_KEY_SPACE) session_.playing = !session_.playing;
  if (key == GLFW_KEY_PAGE_UP || key == GLFW_KEY_PAGE_DOWN) session_.step(key == GLFW_KEY_PAGE_UP ? -1 : 1);
  if (key == GLFW_KEY_S) (modifiers & GLFW_MOD_CONTROL) != 0 ? session_.save_scene() : session_.save_screenshot(".png");
}

}  // namespace milkink
