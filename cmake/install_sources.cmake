# Runs at installation. Eigen's and nsync's archives go along if they are at hand, so that a build
# downloads neither.
cmake_policy(VERSION 3.25)
include(${CMAKE_CURRENT_LIST_DIR}/pinned_sources.cmake)
foreach(library IN ITEMS eigen nsync)
  find_archive(${library} ${downloaded_archives})
  if(archive)
    file(INSTALL ${archive} DESTINATION ${CMAKE_INSTALL_PREFIX}/share/forge/sources
      FOLLOW_SYMLINK_CHAIN)
  endif()
endforeach()
