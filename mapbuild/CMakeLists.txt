milkink_library(mapbuild PUBLIC milkink_calibration PRIVATE opencv::imgproc)
set_source_files_properties(paster.cpp recipe.cpp rollout.cpp PROPERTIES COMPILE_OPTIONS -O3)
