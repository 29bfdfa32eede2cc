file(GLOB_RECURSE resources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  ${PROJECT_SOURCE_DIR}/profiles/*
  ${PROJECT_SOURCE_DIR}/toolchains/*
  ${PROJECT_SOURCE_DIR}/recipes/*
  ${PROJECT_SOURCE_DIR}/cmake/package/*
  ${PROJECT_SOURCE_DIR}/src/builder/runner/programs/*
  ${PROJECT_SOURCE_DIR}/src/cli/completions/*
  ${PROJECT_SOURCE_DIR}/src/package/templates/*
  ${PROJECT_SOURCE_DIR}/src/runtime/*.h
  ${PROJECT_SOURCE_DIR}/src/runtime/*.cpp)
list(FILTER resources EXCLUDE REGEX "/\\.|~$|__pycache__")  # editors' and tools' own files
list(PREPEND resources LICENSE)
list(TRANSFORM resources PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE resource_paths)
file(CONFIGURE OUTPUT resources.txt CONTENT "${resources}")
add_custom_command(
  OUTPUT resource_table.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DLIST=resources.txt
          -DOUTPUT=resource_table.cpp -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake ${CMAKE_CURRENT_BINARY_DIR}/resources.txt ${resource_paths}
  COMMENT "Embedding settings, templates and the runtime's sources"
  VERBATIM)

forge_library(forge_support)
target_sources(forge_support PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/resource_table.cpp)
target_link_libraries(forge_support PUBLIC fmt::fmt PRIVATE spdlog::spdlog OpenSSL::Crypto libuv
  minizip)
optimise(forge_support lightly)
