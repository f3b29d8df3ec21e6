pkg_check_modules(CODECS REQUIRED IMPORTED_TARGET
                  OpenImageIO lcms2 libavcodec libavformat libavutil libexif libheif libjpeg libraw libswscale)
milkink_library(image FOLDERS decode PUBLIC milkink_base PRIVATE PkgConfig::CODECS opencv::core opencv::imgproc)
