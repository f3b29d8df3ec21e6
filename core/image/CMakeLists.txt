pkg_check_modules(CODECS REQUIRED IMPORTED_TARGET
                  OpenEXR lcms2 libavcodec libavformat libavutil libexif libheif libjpeg libpng libraw libswscale
                  libtiff-4>=4.5 libwebp libwebpdemux stb)
milkink_library(image FOLDERS codecs PUBLIC milkink_base PRIVATE PkgConfig::CODECS opencv::core opencv::imgproc tiffxx)
set_source_files_properties(cubic.cpp write.cpp PROPERTIES COMPILE_OPTIONS -O3)
