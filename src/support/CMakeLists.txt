find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)

forge_library(forge_support)
target_link_libraries(forge_support PUBLIC fmt::fmt PRIVATE spdlog::spdlog)
