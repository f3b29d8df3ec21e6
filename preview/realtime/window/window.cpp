#include "preview/realtime/window/window.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <backends/imgui_impl_glfw.h>
#include <backends/imgui_impl_opengl3.h>
#include <imgui.h>

#include "core/base/process.h"
#include "preview/realtime/gl/context.h"
#include "preview/realtime/window/controls.h"
#include "preview/realtime/window/handling.h"
#include "preview/realtime/window/panel.h"

namespace milkink {
namespace {

/// A moving picture's resolution is chosen so that a frame takes about this long.
constexpr double kMovingFrameS = 1.0 / 22;
constexpr float kLeastScale = 0.125F, kScaleStep = 1.0F / 32;
constexpr double kOrbitDegPerS = 45, kMapSideAt512Mb = 2048;
/// Dear ImGui takes this many frames to answer an event in full.
constexpr int kFramesAnEvent = 3;

std::string glfw_problem() {
  const char* text = nullptr;
  glfwGetError(&text);
  return text != nullptr ? text : "no reason given";
}

/// A GLFW window with its context, current on this thread.
class Window {
 public:
  Window() {
    if (glfwInit() == GLFW_FALSE) {
      throw Error("No window can be opened ({}).\nUse --screenshot FILE or `milkink render`, which need no display.",
                  glfw_problem());
    }
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 1);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_OPENGL_FORWARD_COMPAT, GLFW_TRUE);
    glfwWindowHint(GLFW_DEPTH_BITS, 0);
    glfwWindowHint(GLFW_STENCIL_BITS, 0);
    glfwWindowHint(GLFW_ALPHA_BITS, 0);
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    handle = glfwCreateWindow(64, 64, "milkink", nullptr, nullptr);
    if (handle == nullptr) throw gl::unusable(fmt::format("this display does not offer it ({})", glfw_problem()));
    glfwMakeContextCurrent(handle);
    gl::load_functions(glfwGetProcAddress);
  }
  ~Window() { glfwTerminate(); }
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  void show(ivec2 size) const {
    glfwSetWindowSize(handle, size.x, size.y);
    glfwShowWindow(handle);
    glfwSwapBuffers(handle);  // some drivers size their buffers only then
  }

  ivec2 pixels() const {
    ivec2 size;
    glfwGetFramebufferSize(handle, &size.x, &size.y);
    return glm::max(size, 1);
  }

  GLFWwindow* handle = nullptr;
};

/// Dear ImGui on a window. It passes events on to the callbacks that the window had before.
struct Gui {
  explicit Gui(GLFWwindow* window) {
    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    float scale = 1;
    glfwGetWindowContentScale(window, &scale, nullptr);
    // Wayland scales a window's coordinates itself, and X11 does not.
    int pixels = 1, points = 1;
    glfwGetFramebufferSize(window, &pixels, nullptr);
    glfwGetWindowSize(window, &points, nullptr);
    scale *= static_cast<float>(points) / static_cast<float>(std::max(pixels, 1));
    scale = std::max(std::round(scale), 1.0F);  // the font is made of pixels
    ImGui::GetIO().FontGlobalScale = scale;
    ImGui::GetStyle().ScaleAllSizes(scale);
    ImGui_ImplGlfw_InitForOpenGL(window, true);
    ImGui_ImplOpenGL3_Init("#version 410 core");
  }
  ~Gui() {
    ImGui_ImplOpenGL3_Shutdown();
    ImGui_ImplGlfw_Shutdown();
    ImGui::DestroyContext();
  }
  Gui(const Gui&) = delete;
  Gui& operator=(const Gui&) = delete;
};

/// What GLFW's callbacks work on. Events are acted on as they come, so that none is lost inside a slow frame.
struct Listener {
  Session& session;
  Controls controls{session};
  vec4 panel{-1};
  int frames_owed = kFramesAnEvent;

  /// Called for every event.
  static Listener& of(GLFWwindow* window) {
    Listener& listener = *static_cast<Listener*>(glfwGetWindowUserPointer(window));
    listener.frames_owed = kFramesAnEvent;
    return listener;
  }

  bool over_panel() const {
    const vec2 place = controls.place();
    return place == glm::clamp(place, vec2(panel), vec2(panel.z, panel.w)) ||
           ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopupId | ImGuiPopupFlags_AnyPopupLevel);
  }
};

void listen(GLFWwindow* handle, Listener& listener) {
  glfwSetWindowUserPointer(handle, &listener);
  glfwSetWindowRefreshCallback(handle, [](GLFWwindow* window) { Listener::of(window); });
  glfwSetCursorPosCallback(handle, [](GLFWwindow* window, double x, double y) {
    ivec2 size;
    glfwGetWindowSize(window, &size.x, &size.y);
    Listener::of(window).controls.move_to(vec2(x, y) / vec2(glm::max(size, 1)));
  });
  glfwSetMouseButtonCallback(handle, [](GLFWwindow* window, int button, int action, int modifiers) {
    Listener& self = Listener::of(window);
    if (action == GLFW_RELEASE) self.controls.release();
    if (action == GLFW_PRESS && !self.over_panel()) self.controls.press(button, modifiers);
  });
  glfwSetScrollCallback(handle, [](GLFWwindow* window, double, double steps) {
    if (Listener& self = Listener::of(window); !self.over_panel()) self.controls.scroll(static_cast<float>(steps));
  });
  glfwSetKeyCallback(handle, [](GLFWwindow* window, int key, int, int action, int modifiers) {
    Listener& self = Listener::of(window);
    if (action != GLFW_PRESS || ImGui::GetIO().WantTextInput) return;
    // GLFW names keys by their place on an American keyboard, and the help names them by their letter.
    const char* letter = key >= GLFW_KEY_SEMICOLON && key <= GLFW_KEY_Z ? glfwGetKeyName(key, 0) : nullptr;
    if (letter != nullptr && *letter >= 'a' && *letter <= 'z') key = GLFW_KEY_A + (*letter - 'a');
    if (key == GLFW_KEY_Q) glfwSetWindowShouldClose(window, GLFW_TRUE);
    self.controls.key(key, modifiers);
  });
  glfwSetDropCallback(handle, [](GLFWwindow* window, int count, const char** paths) {
    if (count > 0) Listener::of(window).session.open(paths[0]);
  });
}

void show_frame(const Window& window, const gl::Framebuffer& source, Listener& listener) {
  const gl::Texture& picture = listener.session.renderer().present();
  const ivec2 from = picture.size(), to = window.pixels();
  source.draw_into({&picture});
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
  glBlitFramebuffer(0, 0, from.x, from.y, 0, 0, to.x, to.y, GL_COLOR_BUFFER_BIT, from == to ? GL_NEAREST : GL_LINEAR);

  ImGui_ImplOpenGL3_NewFrame();
  ImGui_ImplGlfw_NewFrame();
  ImGui::NewFrame();
  listener.panel = lay_out_panel(listener.session);
  ImGui::Render();
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
  glfwSwapBuffers(window.handle);
  glFinish();  // so that a frame's time is its own
  gl::check_errors();
}

/// Chooses a moving picture's resolution, and keeps count of how it went.
class Pacer {
 public:
  /// In steps, so that buffers are not made anew for every frame.
  float scale() const { return std::round(scale_ / kScaleStep) * kScaleStep; }

  void frame_took(double seconds) {
    seconds_ += seconds, scales_ += scale(), ++frames_;
    // One slow frame, such as one that compiles a shader, must not throw it far.
    scale_ *= static_cast<float>(std::clamp(std::sqrt(kMovingFrameS / seconds), 0.7, 1.06));
    scale_ = std::clamp(scale_, kLeastScale, 1.0F);
  }

  void report(WindowFigures& figures) const {
    if (frames_ > 0) figures.moving_fps = frames_ / seconds_, figures.moving_scale = scales_ / frames_;
  }

 private:
  float scale_ = 0.5F;
  double seconds_ = 0, scales_ = 0, frames_ = 0;
};

}  // namespace

WindowFigures run_window(WindowOptions options, const PreviewSettings& settings) {
  gl::limit_driver_threads();
  // The user will zoom in, so the maps are kept about as fine as the card has room for.
  options.overrides.map_side = static_cast<int>(kMapSideAt512Mb * std::sqrt(settings.memory_mb / 512.0));
  // The files are read while the driver loads.
  auto loading = std::async(std::launch::async, [&] { return Document(options.input, options.overrides); });
  const Window window;
  glfwSwapInterval(options.orbit_s ? 0 : 1);  // the frame rate that is measured must not be the screen's
  Document document = loading.get();
  window.show(document.scene.camera.size);
  Session session(std::move(document), options.overrides, settings);
  Listener listener{session};
  listen(window.handle, listener);
  const Gui gui(window.handle);
  const gl::Framebuffer source;
  catch_interrupts();

  WindowFigures figures;
  Pacer pacer;
  std::string title;
  double before_s = process_age_s();
  while (glfwWindowShouldClose(window.handle) == GLFW_FALSE && !interrupted()) {
    const double start_s = process_age_s(), since_s = start_s - std::exchange(before_s, start_s);
    if (options.orbit_s && figures.frames > 0) {
      if (start_s > figures.first_picture_s + *options.orbit_s) break;
      session.move_camera(orbited(session.scene().camera, {kOrbitDegPerS * std::min(since_s, 0.2), 0}, false));
    }
    const Session::Activity activity = session.update(window.pixels(), pacer.scale());
    const bool drew = activity == Session::Activity::kMoving || activity == Session::Activity::kSettling;
    if (session.take_news() || drew || listener.frames_owed > 0) {
      show_frame(window, source, listener);
      listener.frames_owed = std::max(listener.frames_owed - 1, 0);
      if (++figures.frames == 1) figures.first_picture_s = process_age_s();
      if (activity == Session::Activity::kMoving && figures.frames > 1) pacer.frame_took(process_age_s() - start_s);
    }
    const bool asleep = activity == Session::Activity::kAsleep && listener.frames_owed == 0;
    const std::string wanted =
        fmt::format("{} - milkink{}", session.name(), activity == Session::Activity::kAsleep ? "" : " (refining)");
    if (wanted != title) glfwSetWindowTitle(window.handle, (title = wanted).c_str());
    // Asleep, it wakes only to look at the files.
    drew ? glfwPollEvents() : glfwWaitEventsTimeout(asleep ? 0.25 : 0.01);
  }
  pacer.report(figures);
  figures.preview = session.renderer().figures();
  figures.saved = session.saved;
  return figures;
}

}  // namespace milkink
