find_package(Ceres REQUIRED)
milkink_tests(calibration milkink_calibration Ceres::ceres milkink_datasets)
