# `cmake --install`, and the Debian package that `./dev package` makes from it.
include(GNUInstallDirs)

install(TARGETS milkink)
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY datasets/ DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples
        FILES_MATCHING PATTERN "*.toml" PATTERN "*.csv" PATTERN "*.obj" PATTERN "*.sh" PATTERN "*.sbatch")

# The program describes itself. That happens while installing, so `milkink` is the only target that must be built.
set(described ${PROJECT_BINARY_DIR}/described)
install(CODE "
  file(MAKE_DIRECTORY \"${described}\")
  function(describe file)
    execute_process(COMMAND \"$<TARGET_FILE:milkink>\" \${ARGN} OUTPUT_FILE \"${described}/\${file}\" COMMAND_ERROR_IS_FATAL ANY)
  endfunction()
  describe(milkink.1 manual)
  describe(milkink completion bash)
  describe(_milkink completion zsh)
  execute_process(COMMAND gzip -9nf \"${described}/milkink.1\" COMMAND_ERROR_IS_FATAL ANY)")
install(FILES ${described}/milkink.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${described}/milkink DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
# Debian's zsh looks in another folder under /usr than under any other prefix.
install(CODE "
  set(folder site-functions)
  if(CMAKE_INSTALL_PREFIX MATCHES \"(^|/)usr/?$\" AND EXISTS /etc/debian_version)
    set(folder vendor-completions)
  endif()
  file(INSTALL \"${described}/_milkink\" DESTINATION \"\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_DATADIR}/zsh/\${folder}\")")

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The milkink developers <root@localhost>" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION
"Photographs a glass vessel on a turntable, filled with milk and then with ink,
and unwraps both passes into diffuse, transmission and reflection maps. A
real-time preview and a photon mapper show the result with its caustics.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Loaded at run time, so dpkg-shlibdeps cannot see them: OpenGL through EGL with no display, and through GLX in a window.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libegl-mesa0, libgl1, libgl1-mesa-dri, libglx-mesa0")
include(CPack)
