add_subdirectory(scene)
add_subdirectory(offline)
add_subdirectory(realtime)
add_subdirectory(export)
