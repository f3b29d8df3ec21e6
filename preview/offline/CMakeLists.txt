find_package(embree REQUIRED)
milkink_library(offline PUBLIC milkink_scene PRIVATE embree)
target_compile_options(milkink_offline PRIVATE -fopenmp-simd $<$<CONFIG:Release>:-O3>)
