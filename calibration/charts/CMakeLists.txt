milkink_library(charts PUBLIC milkink_core PRIVATE milkink_calibration opencv::imgproc opencv::calib3d opencv::aruco opencv::mcc)
