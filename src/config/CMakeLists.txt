forge_library(forge_config)
target_link_libraries(forge_config PUBLIC forge_support PRIVATE yaml-cpp::yaml-cpp)
optimise(forge_config lightly)
