pkg_check_modules(OIIO REQUIRED IMPORTED_TARGET OpenImageIO)
pkg_check_modules(JPEG REQUIRED IMPORTED_TARGET libjpeg)
pkg_check_modules(LCMS REQUIRED IMPORTED_TARGET lcms2)
milkink_library(image PUBLIC milkink_base
                PRIVATE PkgConfig::OIIO PkgConfig::JPEG PkgConfig::LCMS opencv::core opencv::imgproc opencv::videoio)
