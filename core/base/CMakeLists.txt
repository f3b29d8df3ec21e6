find_package(tomlplusplus REQUIRED)
milkink_library(base PUBLIC fmt::fmt glm::glm Threads::Threads PRIVATE TBB::tbb tomlplusplus::tomlplusplus)
target_compile_definitions(milkink_base PUBLIC MILKINK_VERSION="${PROJECT_VERSION}")
