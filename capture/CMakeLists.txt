pkg_check_modules(GPHOTO REQUIRED IMPORTED_TARGET libgphoto2)
pkg_check_modules(CRYPTO REQUIRED IMPORTED_TARGET libcrypto)
milkink_library(capture FOLDERS drivers PUBLIC milkink_core
                PRIVATE PkgConfig::GPHOTO PkgConfig::CRYPTO opencv::core opencv::imgproc)
