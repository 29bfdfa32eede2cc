forge_library(forge_driver)
target_link_libraries(forge_driver PUBLIC forge_verify forge_package
                                   PRIVATE nlohmann_json::nlohmann_json)
optimise(forge_driver not)
