add_subdirectory(charts)
find_package(Ceres REQUIRED)
milkink_library(calibration PUBLIC milkink_core opencv::core PRIVATE opencv::imgproc opencv::calib3d Ceres::ceres)
set_source_files_properties(patches.cpp strips.cpp PROPERTIES COMPILE_OPTIONS -O3)
