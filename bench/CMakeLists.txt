# Programs that the scripts here need, one for each source file.
milkink_sources(sources)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  milkink_conventions(${name})
  target_link_libraries(${name} PRIVATE milkink_offline milkink_datasets milkink_mapbuild opencv::imgproc jpeg)
endforeach()
set_source_files_properties(large_shoot.cpp PROPERTIES COMPILE_OPTIONS -O3)
