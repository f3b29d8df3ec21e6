#pragma once

#include <functional>
#include <utility>

#include "preview/realtime/renderer.h"
#include "preview/realtime/window/background_render.h"
#include "preview/realtime/window/document.h"

namespace milkink {

/// What the window shows, and all that the panel, the keys and the pointer can do to it. Actions that fail say why in
/// `message` and leave things as they were.
class Session {
 public:
  Session(Document document, SceneOverrides overrides, const PreviewSettings& settings);

  /// To be followed by `scene_changed()` after any edit but the camera's.
  Scene& scene() { return document_.scene; }
  void scene_changed() { scene_changed_ = render_stale_ = true; }
  void move_camera(const View& camera);
  void reset_camera() { move_camera(document_.first_camera); }
  void set_exposure(float exposure_ev);
  /// Of the chosen vessel.
  void set_wall(float wall_mm);

  /// Also takes a picture, which becomes the environment.
  void open(const fs::path& path);
  void step(int steps);
  void use_studio(const std::string& studio);
  void set_wipe(Wipe wipe);
  void start_render(bool save);
  /// Once the picture has settled. `extension` is ".png" or ".exr".
  void save_screenshot(const std::string& extension) { screenshot_ = extension, playing = false; }
  void save_scene();

  enum class Activity { kMoving, kSettling, kWatching, kAsleep };
  /// Follows the clock and the files, and draws a frame if one is due. `scale` is for a moving one.
  Activity update(ivec2 size, float scale);
  /// True once after something that the panel or the picture shows has changed with no new frame.
  bool take_news() { return std::exchange(news_, false); }

  Renderer& renderer() { return renderer_; }
  std::string name() const { return document_.path().filename().string(); }
  bool has_moving_lights() const;
  const BackgroundRender* render() const { return render_.get(); }

  PreviewSettings settings;
  /// The light that the panel and Shift-drag act on.
  int light = 0;
  bool playing = true, panel_shown = true;
  /// Where files are saved. No file is ever replaced: each gets the next free number.
  std::string folder = ".";
  std::string message;
  std::vector<std::string> saved;

 private:
  void attempt(const std::function<void()>& action);
  void say(const std::string& text);
  void take(Document document);
  fs::path free_name(const std::string& suffix, const std::string& extension) const;
  void follow_clock_and_files();
  void follow_render();

  SceneOverrides overrides_;
  Document document_;
  Renderer renderer_;
  std::unique_ptr<BackgroundRender> render_;
  std::string screenshot_;
  bool scene_changed_ = true, camera_changed_ = false, news_ = false;
  /// The scene or the camera has changed since the offline render began.
  bool render_stale_ = false;
  double clock_s_ = 0, checked_s_ = 0, moved_s_ = 0;
};

}  // namespace milkink
