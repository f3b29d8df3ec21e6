cmake_minimum_required(VERSION 3.21)
project(milkink VERSION 0.1.0 DESCRIPTION "Measured digital materials from photographs of glass vessels" LANGUAGES C CXX)

option(MILKINK_WERROR "Treat warnings as errors" OFF)
option(MILKINK_TESTS "Build the tests" ON)
set(MILKINK_SANITIZE "" CACHE STRING "Value for -fsanitize=")

include(cmake/toolchain.cmake)
include(cmake/targets.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(core)
add_subdirectory(capture)
add_subdirectory(calibration)
add_subdirectory(mapbuild)
add_subdirectory(preview)
add_subdirectory(datasets)
add_subdirectory(cli)

include(cmake/packaging.cmake)

if(MILKINK_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
