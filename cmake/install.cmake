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
if(FORGE_SOURCES)
  file(GLOB notices LIST_DIRECTORIES false RELATIVE ${bundled}
    ${bundled}/*/LICENSE* ${bundled}/*/COPYING* ${bundled}/*/NOTICE ${bundled}/zlib/README
    ${bundled}/minizip/zip.h)
  foreach(notice IN LISTS notices)
    get_filename_component(library ${notice} DIRECTORY)
    install(FILES ${bundled}/${notice} DESTINATION share/forge/licenses/${library})
  endforeach()
endif()

# Eigen's and nsync's archives go along if they are at hand, so that a build downloads neither.
set(cache_home $ENV{XDG_CACHE_HOME} $ENV{HOME}/.cache)
list(TRANSFORM cache_home APPEND /forge/home/downloads)
foreach(recipe IN ITEMS eigen nsync)
  file(STRINGS recipes/${recipe}.yaml names REGEX "file_names:")
  string(REGEX MATCHALL "${recipe}[^], ]+" names "${names}")
  find_file(archive_of_${recipe} NAMES ${names} NO_CACHE NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH
    PATHS ${FORGE_SOURCES} "$ENV{FORGE_MIRROR}" "$ENV{FORGE_HOME}/downloads" ${cache_home})
  if(archive_of_${recipe})
    install(FILES ${archive_of_${recipe}} DESTINATION share/forge/sources)
  endif()
endforeach()
