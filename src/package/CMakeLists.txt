find_package(nlohmann_json REQUIRED)
find_path(MUSTACHE_INCLUDE_DIR kainjow/mustache.hpp REQUIRED)

forge_library(forge_package)
target_include_directories(forge_package SYSTEM PRIVATE ${MUSTACHE_INCLUDE_DIR})
target_compile_definitions(forge_package PRIVATE FORGE_VERSION="${PROJECT_VERSION}")
target_link_libraries(forge_package
  PUBLIC forge_builder forge_compiler
  PRIVATE nlohmann_json::nlohmann_json)
