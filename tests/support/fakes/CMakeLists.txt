milkink_library(fakes PUBLIC milkink_test_support milkink_capture)

# Serves the fakes to bench/capture.sh, and runs the full soak.
add_executable(fake_rig program/fake_rig.cpp)
milkink_conventions(fake_rig)
target_link_libraries(fake_rig PRIVATE milkink_fakes)
set_target_properties(fake_rig PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(fake_rig milkink)
