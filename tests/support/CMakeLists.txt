milkink_library(test_support PUBLIC milkink_core)
set_source_files_properties(harness.cpp PROPERTIES COMPILE_DEFINITIONS
  "MILKINK_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";MILKINK_BINARY_DIR=\"${PROJECT_BINARY_DIR}\"")
add_subdirectory(fakes)
