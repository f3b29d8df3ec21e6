milkink_tests(export milkink_export nlohmann_json::nlohmann_json)
add_dependencies(export_tests milkink)
