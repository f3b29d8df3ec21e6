find_package(GTest REQUIRED)
include(GoogleTest)
add_subdirectory(support)

# One test program for each folder that has a CMakeLists.txt.
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt preview/*/CMakeLists.txt)
list(FILTER lists EXCLUDE REGEX "/support/CMakeLists.txt$")
foreach(list IN LISTS lists)
  get_filename_component(folder ${list} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
