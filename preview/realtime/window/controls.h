#pragma once

#include "preview/realtime/window/session.h"

namespace milkink {

/// Turns the pointer and the keys into actions. Places run from 0 to 1, from the window's top left corner. Buttons,
/// keys and modifiers are GLFW's.
class Controls {
 public:
  explicit Controls(Session& session) : session_(session) {}

  void press(int button, int modifiers);
  void release() { drag_ = Drag::kNone; }
  void move_to(vec2 place);
  void scroll(float steps);
  void key(int key, int modifiers);

  vec2 place() const { return place_; }

 private:
  enum class Drag { kNone, kOrbit, kPan, kWipe, kLight, kSwingLight, kThing };

  Session& session_;
  Drag drag_ = Drag::kNone;
  vec2 place_{0};
  int thing_ = 0;
  vec3 held_mm_{0};
};

/// Where a light's handle is in the picture, if it has one there.
std::optional<vec2> handle_of(Session& session, int light);

constexpr const char* kControlsHelp =
    "Drag: orbit\nRight drag: pan\nWheel: zoom\nShift drag: swing the light\nCtrl drag: move a thing\n"
    "1-5: picture, maps, occlusion\nM: flat map    G: glass mode\nO: occlusion   W: wipe\n"
    "F: first view  H: this panel\nS: screenshot  Ctrl+S: scene\nR: render      Space: pause\n"
    "PgUp, PgDn: other material\nQ: quit";

}  // namespace milkink
