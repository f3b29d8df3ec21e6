#include "preview/realtime/window/session.h"

#include "core/base/process.h"
#include "core/base/progress.h"
#include "core/image/read.h"
#include "core/image/write.h"
#include "preview/scene/materials.h"
#include "preview/scene/studio.h"
#include "preview/scene/texture.h"

namespace milkink {
namespace {

constexpr double kCheckFilesEveryS = 0.5;
/// A full frame can take long, so none is begun until the pointer has rested for this long.
constexpr double kRestS = 0.12;

}  // namespace

Session::Session(Document document, SceneOverrides overrides, const PreviewSettings& first_settings)
    : settings(first_settings),
      overrides_(std::move(overrides)),
      document_(std::move(document)),
      clock_s_(process_age_s()) {
  set_wipe(std::exchange(settings.wipe, Wipe::kNone));
}

void Session::attempt(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::runtime_error& error) {
    say(error.what());
  }
}

void Session::say(const std::string& text) {
  message = text;
  news_ = true;
  note(text);
}

void Session::move_camera(const View& camera) {
  const View before = std::exchange(scene().camera, camera);
  scene().camera.size = before.size;
  scene().camera.exposure_ev = before.exposure_ev;
  camera_changed_ = render_stale_ = true;
  settings.wipe = Wipe::kNone;  // the other picture is of another view now
}

void Session::set_exposure(float exposure_ev) {
  scene().camera.exposure_ev = exposure_ev;
  renderer_.expose(exposure_ev);
}

void Session::set_wall(float wall_mm) {
  attempt([&] {
    Vessel vessel = scene().vessels[settings.vessel];
    vessel.wall_mm = wall_mm;
    shells_of(vessel);  // throws if that leaves no cavity
    scene().vessels[settings.vessel].wall_mm = wall_mm;
    scene_changed();
  });
}

void Session::take(Document document) {
  document_ = std::move(document);
  settings.vessel = light = 0;
  message.clear();
  scene_changed();
  if (std::exchange(settings.wipe, Wipe::kNone) == Wipe::kPhotograph) set_wipe(Wipe::kPhotograph);
}

void Session::open(const fs::path& path) {
  attempt([&] {
    if (fs::is_directory(path) || !is_image_file(path)) {
      overrides_.size = scene().camera.size;
      take(Document(path, overrides_));
      return;
    }
    scene().environment = {.picture = load_texture(fs::absolute(path), false)};
    scene_changed();
  });
}

void Session::step(int steps) {
  const std::optional<fs::path> next = document_.neighbour(steps);
  if (!next) {
    say("There is no other material in this folder.");
    return;
  }
  open(*next);
}

void Session::use_studio(const std::string& studio) {
  const float exposure_ev = scene().camera.exposure_ev;
  overrides_.studio = studio;
  scene() = in_studio(scene(), studio);
  scene().camera.exposure_ev = exposure_ev;
  document_.first_camera = scene().camera;
  settings.wipe = Wipe::kNone;
  scene_changed();
}

void Session::set_wipe(Wipe wipe) {
  attempt([&] {
    if (wipe == Wipe::kPhotograph) {
      renderer_.set_overlay(pose_for_photograph(scene(), settings.vessel), false);
      scene_changed();
    } else if (wipe == Wipe::kRender && (!render_ || render_stale_)) {
      start_render(false);
    } else if (wipe == Wipe::kRender) {
      renderer_.set_overlay(render_->picture(), true);
    }
    settings.wipe = wipe;
  });
}

void Session::start_render(bool save) {
  attempt([&] {
    playing = false;
    render_.reset();
    render_ = std::make_unique<BackgroundRender>(scene_at(scene(), settings.time_s), settings.render_s,
                                                 save ? free_name("-render", ".png") : fs::path());
    render_stale_ = false;
    renderer_.set_overlay({}, true);
    settings.wipe = Wipe::kRender;
  });
}

void Session::save_scene() {
  attempt([&] {
    const fs::path file = free_name("", ".toml");
    write_scene(file, scene_at(scene(), settings.time_s));
    saved.push_back(file);
    say(fmt::format("Saved {}", file));
  });
}

fs::path Session::free_name(const std::string& suffix, const std::string& extension) const {
  const std::string stem = name_of(document_.path());
  for (int number = 1;; ++number) {
    const fs::path file = fs::path(folder) / fmt::format("{}{}-{:03}{}", stem, suffix, number, extension);
    if (!fs::exists(file)) return file.lexically_normal();
  }
}

bool Session::has_moving_lights() const {
  const std::vector<Light>& lights = document_.scene.lights;
  return std::any_of(lights.begin(), lights.end(), is_moving);
}

void Session::follow_clock_and_files() {
  const double now_s = process_age_s();
  if (playing && has_moving_lights()) {
    settings.time_s += std::min(now_s - clock_s_, 0.5);
    render_stale_ = true;
  }
  clock_s_ = now_s;
  if (now_s < checked_s_ + kCheckFilesEveryS) return;
  checked_s_ = now_s;
  attempt([&] {
    if (!document_.reload_changed()) return;
    scene_changed();
    say(fmt::format("Reloaded {}", name()));
  });
}

void Session::follow_render() {
  if (!render_ || !render_->running()) return;
  attempt([&] {
    const bool ended = render_->just_ended();
    if (render_->take_news() && settings.wipe == Wipe::kRender) renderer_.set_overlay(render_->picture(), true);
    news_ = true;
    if (!ended || render_->file.empty()) return;
    saved.push_back(render_->file);
    say(fmt::format("Saved {}", render_->file));
  });
}

Session::Activity Session::update(ivec2 size, float scale) {
  follow_clock_and_files();
  follow_render();
  scene().camera.size = size;
  settings.vessel = std::clamp<int>(settings.vessel, 0, std::max<int>(std::ssize(scene().vessels) - 1, 0));
  light = std::clamp<int>(light, 0, std::max<int>(std::ssize(scene().lights) - 1, 0));

  bool moved = scene_changed_ || camera_changed_;
  if (camera_changed_) renderer_.look(scene().camera);
  if (scene_changed_) {
    renderer_.show(scene(), settings, size);
  } else {
    moved |= renderer_.adjust(settings, size);
  }
  scene_changed_ = camera_changed_ = false;

  if (moved) {
    renderer_.draw_quickly(scale);
    moved_s_ = process_age_s();
    return Activity::kMoving;
  }
  if (process_age_s() < moved_s_ + kRestS) return Activity::kWatching;
  if (!renderer_.settled()) {
    renderer_.refine();
    return Activity::kSettling;
  }
  if (!screenshot_.empty()) {
    attempt([&] {
      const std::string extension = std::exchange(screenshot_, {});
      const fs::path file = free_name("", extension);
      write_image(file, renderer_.picture(extension != ".exr"));
      saved.push_back(file);
      say(fmt::format("Saved {}", file));
    });
  }
  return Activity::kAsleep;
}

}  // namespace milkink
