milkink_library(optics PUBLIC milkink_image PRIVATE opencv::core)
set_source_files_properties(lathe.cpp PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-O3>")
if(MILKINK_SANITIZE STREQUAL thread)
  # Pure functions of what every thread reads. Watching them makes a build a hundred times slower.
  set_property(SOURCE camera.cpp lathe.cpp profile.cpp radius_curve.cpp wall.cpp APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=thread)
endif()
