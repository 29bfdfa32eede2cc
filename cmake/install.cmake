# What `cmake --install` and pip put in place. Profiles, toolchains, recipes and the runtime's sources
# are inside the program.
install(TARGETS forge RUNTIME DESTINATION bin)

# A wheel keeps the program inside its Python package, and these where CMake and shells look.
set(prefix .)
if(SKBUILD)
  set(prefix ${SKBUILD_DATA_DIR})
endif()
install(DIRECTORY cmake/package/ DESTINATION ${prefix}/lib/cmake/forge)
install(FILES src/cli/completions/forge.bash
  DESTINATION ${prefix}/share/bash-completion/completions RENAME forge)
install(FILES src/cli/completions/forge.fish DESTINATION ${prefix}/share/fish/vendor_completions.d)

install(FILES LICENSE DESTINATION share/forge/licenses)
if(FORGE_BUNDLE)
  file(GLOB notices LIST_DIRECTORIES false RELATIVE ${bundled}
    ${bundled}/*/LICENSE* ${bundled}/*/COPYING*)
  foreach(notice IN LISTS notices)
    get_filename_component(library ${notice} DIRECTORY)
    install(FILES ${bundled}/${notice} DESTINATION share/forge/licenses/${library})
  endforeach()
endif()

install(CODE "set(downloaded_archives [[${PROJECT_BINARY_DIR}/bundled/archives]])")
install(SCRIPT cmake/install_sources.cmake)
