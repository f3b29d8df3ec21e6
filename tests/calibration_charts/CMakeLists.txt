pkg_check_modules(LCMS REQUIRED IMPORTED_TARGET lcms2)
milkink_tests(calibration_charts milkink_charts nlohmann_json::nlohmann_json opencv::core opencv::aruco
              PkgConfig::LCMS)
add_dependencies(calibration_charts_tests milkink)
