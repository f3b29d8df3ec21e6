#include "preview/realtime/gl/context.h"

#include <glad/gl.h>

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "core/base/parallel.h"

namespace milkink::gl {
namespace {

/// Graphics cards first, then Mesa's software renderer.
std::vector<EGLDeviceEXT> list_devices() {
  const auto query = reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
  EGLint count = 0;
  if (query == nullptr || query(0, nullptr, &count) == EGL_FALSE || count == 0) return {};
  std::vector<EGLDeviceEXT> devices(count);
  query(count, devices.data(), &count);
  // EGL promises no order, and with several drivers installed one's cards come after another's software.
  const auto describe = reinterpret_cast<PFNEGLQUERYDEVICESTRINGEXTPROC>(eglGetProcAddress("eglQueryDeviceStringEXT"));
  std::stable_partition(devices.begin(), devices.end(), [&](EGLDeviceEXT device) {
    const char* extensions = describe(device, EGL_EXTENSIONS);
    return extensions == nullptr || std::strstr(extensions, "EGL_MESA_device_software") == nullptr;
  });
  return devices;
}

}  // namespace

HeadlessContext::HeadlessContext() {
  limit_driver_threads();
  constexpr std::array<EGLint, 7> kVersion = {
      EGL_CONTEXT_MAJOR_VERSION,           4,       EGL_CONTEXT_MINOR_VERSION, 1, EGL_CONTEXT_OPENGL_PROFILE_MASK,
      EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT, EGL_NONE};
  const std::vector<EGLDeviceEXT> devices = list_devices();
  for (EGLDeviceEXT device : devices) {
    display_ = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
    if (eglInitialize(display_, nullptr, nullptr) == EGL_FALSE) continue;
    eglBindAPI(EGL_OPENGL_API);
    context_ = eglCreateContext(display_, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, kVersion.data());
    if (context_ != EGL_NO_CONTEXT && eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_) == EGL_TRUE) {
      load_functions(eglGetProcAddress);
      return;
    }
    eglTerminate(display_);
  }
  throw unusable(devices.empty() ? "EGL finds no graphics driver" : "no graphics driver here offers it");
}

HeadlessContext::~HeadlessContext() {
  eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  eglDestroyContext(display_, context_);
}

void limit_driver_threads() { setenv("LP_NUM_THREADS", std::to_string(thread_count()).c_str(), 0); }

void load_functions(void (*(*address_of)(const char*))()) {
  if (gladLoadGL(address_of) == 0) throw unusable("the driver's functions could not be loaded");
  glEnable(GL_TEXTURE_CUBE_MAP_SEAMLESS);
  glDepthFunc(GL_LEQUAL);
}

int limit(unsigned name) {
  GLint value = 0;
  glGetIntegerv(name, &value);
  return value;
}

std::string device_name() { return reinterpret_cast<const char*>(glGetString(GL_RENDERER)); }

void check_errors() {
  const GLenum error = glGetError();
  if (error == GL_OUT_OF_MEMORY) throw Error("The graphics memory is full. Ask for a smaller --size or --memory.");
  if (error != GL_NO_ERROR) throw unusable(fmt::format("{} reported error {:#x}", device_name(), error));
}

Error unusable(const std::string& cause) {
  return Error(
      "The preview needs OpenGL 4.1, and {}.\nInstall your graphics driver or Mesa (libegl-mesa0, libgl1-mesa-dri), "
      "or use `milkink render`, which needs no OpenGL.",
      cause);
}

}  // namespace milkink::gl
