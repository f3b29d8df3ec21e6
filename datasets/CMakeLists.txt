milkink_library(datasets PUBLIC milkink_core)
