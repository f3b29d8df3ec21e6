milkink_library(formats PUBLIC milkink_optics PRIVATE nlohmann_json::nlohmann_json)
