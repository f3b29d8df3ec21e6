find_package(glfw3 REQUIRED)
find_package(meshoptimizer REQUIRED)
pkg_check_modules(EGL REQUIRED IMPORTED_TARGET egl)
pkg_check_modules(IMGUI REQUIRED IMPORTED_TARGET imgui)
find_program(GLAD glad REQUIRED)

# --reproducible reads the specification that comes with glad instead of downloading it.
set(glad ${CMAKE_CURRENT_BINARY_DIR}/glad)
add_custom_command(
  OUTPUT ${glad}/src/gl.c ${glad}/include/glad/gl.h
  COMMAND ${GLAD} --quiet --reproducible --api gl:core=4.1 --extensions= --out-path ${glad} c
  VERBATIM)
add_library(milkink_glad STATIC ${glad}/src/gl.c)
target_include_directories(milkink_glad SYSTEM PUBLIC ${glad}/include)
add_dependencies(generated_headers milkink_glad)

milkink_library(realtime FOLDERS gl passes window
  PUBLIC milkink_scene
  PRIVATE milkink_offline milkink_glad PkgConfig::IMGUI glfw PkgConfig::EGL meshoptimizer::meshoptimizer Threads::Threads)

file(GLOB shaders CONFIGURE_DEPENDS shaders/* ${PROJECT_SOURCE_DIR}/core/optics/*.glsl ../*/*.glsl)
milkink_embed(milkink_realtime shader_text ${shaders})
