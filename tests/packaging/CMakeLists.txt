milkink_tests(packaging)
target_compile_definitions(packaging_tests PRIVATE MILKINK_CMAKE="${CMAKE_COMMAND}")
add_dependencies(packaging_tests milkink)
