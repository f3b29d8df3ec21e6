find_package(CLI11 REQUIRED)
milkink_sources(sources)
add_executable(milkink ${sources})
milkink_conventions(milkink)
set_target_properties(milkink PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(milkink PRIVATE milkink_core CLI11::CLI11 nlohmann_json::nlohmann_json)

# Stages, one a line.
foreach(stage
    capture
    calibration
    charts
    mapbuild
    scene
    offline
    realtime
    export
    datasets)
  if(TARGET milkink_${stage})
    target_link_libraries(milkink PRIVATE milkink_${stage})
  endif()
endforeach()
