forge_library(forge_builder)
target_link_libraries(forge_builder PUBLIC forge_support PRIVATE yaml-cpp::yaml-cpp)
