# Runs at installation. Eigen's and nsync's archives go along if they are at hand, so that a build
# downloads neither.
set(caches $ENV{XDG_CACHE_HOME} $ENV{HOME}/.cache)
list(TRANSFORM caches APPEND /forge/home/downloads)
foreach(recipe IN ITEMS eigen nsync)
  file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/../recipes/${recipe}.yaml names REGEX "file_names:")
  string(REGEX MATCHALL "${recipe}[^], ]+" names "${names}")
  find_file(archive_of_${recipe} NAMES ${names} NO_CACHE NO_DEFAULT_PATH
    PATHS ${FORGE_SOURCES} "$ENV{FORGE_MIRROR}" "$ENV{FORGE_HOME}/downloads" ${caches})
  if(archive_of_${recipe})
    file(INSTALL ${archive_of_${recipe}} DESTINATION ${CMAKE_INSTALL_PREFIX}/share/forge/sources)
  endif()
endforeach()
