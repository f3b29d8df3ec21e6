milkink_library(optics PUBLIC milkink_image)
