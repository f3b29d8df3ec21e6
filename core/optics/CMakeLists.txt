milkink_library(optics PUBLIC milkink_image PRIVATE opencv::core)
set_source_files_properties(lathe.cpp wall_glow.cpp PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-O3>")
