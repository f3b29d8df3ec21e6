find_package(assimp REQUIRED)
milkink_library(scene PUBLIC milkink_core PRIVATE assimp::assimp)
