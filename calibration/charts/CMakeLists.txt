milkink_library(charts PUBLIC milkink_core PRIVATE opencv::core opencv::imgproc opencv::calib3d opencv::aruco opencv::mcc)
