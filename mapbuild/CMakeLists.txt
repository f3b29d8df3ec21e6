milkink_library(mapbuild PUBLIC milkink_calibration PRIVATE opencv::imgproc)
set_source_files_properties(recipe.cpp rollout.cpp unwrap.cpp PROPERTIES COMPILE_OPTIONS -O3)
