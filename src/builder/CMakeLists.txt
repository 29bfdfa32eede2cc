forge_library(forge_builder)
target_link_libraries(forge_builder PUBLIC forge_config)
optimise(forge_builder lightly)
