# Each NAME.cpp here is a libFuzzer target, which `./dev fuzz` builds and runs. Any other build only compiles them.
milkink_sources(targets)
if(NOT MILKINK_SANITIZE MATCHES fuzzer)
  add_library(fuzz_targets OBJECT ${targets})
  milkink_conventions(fuzz_targets)
  target_link_libraries(fuzz_targets PRIVATE milkink_base)
  return()
endif()

# The parsers alone, so that the rest of the project need not be compiled again.
set(parsers
    capture/drivers/messages capture/drivers/ramp capture/drivers/replies capture/numbers capture/plan capture/rig
    core/base/files core/base/text core/base/toml core/formats/journal core/formats/profile_csv
    core/formats/shoot_settings core/image/codecs/jpeg_extract core/optics/profile)
list(TRANSFORM parsers REPLACE .+ ${PROJECT_SOURCE_DIR}/\\0.cpp)
find_package(tomlplusplus REQUIRED)
add_library(fuzz_parsers STATIC ${parsers})
milkink_conventions(fuzz_parsers)
target_compile_definitions(fuzz_parsers PUBLIC _GLIBCXX_ASSERTIONS)
target_link_libraries(fuzz_parsers PUBLIC fmt::fmt glm::glm jpeg PRIVATE nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)

add_custom_target(fuzz_targets)
foreach(source IN LISTS targets)
  get_filename_component(name ${source} NAME_WE)
  add_executable(fuzz_${name} ${source})
  target_link_libraries(fuzz_${name} PRIVATE fuzz_parsers)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzz_targets fuzz_${name})
endforeach()
