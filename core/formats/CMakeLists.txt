milkink_library(formats PUBLIC milkink_optics PRIVATE nlohmann_json::nlohmann_json)
set_source_files_properties(frame_stream.cpp PROPERTIES COMPILE_OPTIONS -O3)
