# Every .cpp in the calling folder, and in the subfolders named.
function(milkink_sources out)
  list(TRANSFORM ARGN APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp ${ARGN})
  set(${out} ${sources} PARENT_SCOPE)
endfunction()

function(milkink_conventions target)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
  target_compile_options(${target} PRIVATE ${MILKINK_WARNINGS})
endfunction()

# milkink_library(name [FOLDERS subfolder...] [PUBLIC lib...] [PRIVATE lib...]) makes milkink_<name>.
function(milkink_library name)
  cmake_parse_arguments(arg "" "" "FOLDERS;PUBLIC;PRIVATE" ${ARGN})
  milkink_sources(sources ${arg_FOLDERS})
  add_library(milkink_${name} STATIC ${sources})
  milkink_conventions(milkink_${name})
  target_link_libraries(milkink_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

# milkink_tests(name lib...) makes <name>_tests from the calling folder.
function(milkink_tests name)
  milkink_sources(sources)
  add_executable(${name}_tests ${sources})
  milkink_conventions(${name}_tests)
  target_link_libraries(${name}_tests PRIVATE milkink_test_support GTest::gmock GTest::gtest_main ${ARGN})
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT ${MILKINK_TEST_TIMEOUT_S})
endfunction()

# milkink_embed(target function file...) puts files inside the binary. The target declares
#   std::string_view milkink::<function>(std::string_view file_name);
# which returns the text of the file of that name (without its folder), or an empty view.
function(milkink_embed target function)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DFUNCTION=${function} -DOUTPUT=${output} "-DFILES=${ARGN}" -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    DEPENDS ${ARGN} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
endfunction()

# What clang-tidy needs before it can parse the sources. Folders that generate headers add to it.
add_custom_target(generated_headers)
