file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(forge ${sources})
set_target_properties(forge PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Nothing here runs long, and CLI11 and the JSON library take twice as long to optimise as to compile.
target_compile_options(forge PRIVATE ${flags_unoptimised})
set_source_files_properties(command_line.cpp lock.cpp PROPERTIES
  COMPILE_DEFINITIONS FORGE_VERSION="${PROJECT_VERSION}")
target_link_libraries(forge PRIVATE
  forge_verify forge_package CLI11::CLI11 nlohmann_json::nlohmann_json)
if(MSVC)
  # Its linker makes a manifest itself, and refuses a second among the resources.
  target_sources(forge PRIVATE ${PROJECT_SOURCE_DIR}/cmake/windows/forge.manifest)
elseif(WIN32)
  enable_language(RC)
  target_sources(forge PRIVATE ${PROJECT_SOURCE_DIR}/cmake/windows/forge.rc)
endif()
