forge_library(forge_package)
target_compile_definitions(forge_package PRIVATE FORGE_VERSION="${PROJECT_VERSION}")
target_link_libraries(forge_package
  PUBLIC forge_builder forge_compiler
  PRIVATE mustache nlohmann_json::nlohmann_json)
optimise(forge_package not)
