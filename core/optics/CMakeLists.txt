milkink_library(optics PUBLIC milkink_image)
set_source_files_properties(lathe.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fopenmp-simd")
