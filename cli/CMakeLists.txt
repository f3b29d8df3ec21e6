find_package(CLI11 REQUIRED)
milkink_sources(sources)
add_executable(milkink ${sources})
milkink_conventions(milkink)
set_target_properties(milkink PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(milkink PRIVATE milkink_capture milkink_charts milkink_datasets milkink_export milkink_mapbuild
                                      milkink_offline milkink_realtime CLI11::CLI11 nlohmann_json::nlohmann_json)
