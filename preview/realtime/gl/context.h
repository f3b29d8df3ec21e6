#pragma once

#include <string>

#include "core/base/error.h"

namespace milkink::gl {

/// An OpenGL 4.1 context with no window and no display, current on this thread while the object lives.
class HeadlessContext {
 public:
  HeadlessContext();
  ~HeadlessContext();
  HeadlessContext(const HeadlessContext&) = delete;
  HeadlessContext& operator=(const HeadlessContext&) = delete;

 private:
  void* display_ = nullptr;
  void* context_ = nullptr;
};

/// Passes --threads on to Mesa's software renderer. Call it before the first context is made.
void limit_driver_threads();

/// Loads the functions of the current context, and sets the state that every pass counts on.
void load_functions(void (*(*address_of)(const char*))());

/// One of the driver's limits, such as GL_MAX_TEXTURE_SIZE.
int limit(unsigned name);

/// The driver's name for what draws, such as "llvmpipe (LLVM 15.0.6, 256 bits)".
std::string device_name();

/// Throws if the driver has reported an error since the last call.
void check_errors();

/// The error for a machine on which the preview cannot run.
Error unusable(const std::string& cause);

}  // namespace milkink::gl
