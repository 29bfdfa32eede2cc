forge_library(forge_verify)
target_link_libraries(forge_verify PUBLIC forge_compiler forge_model
                                   PRIVATE nlohmann_json::nlohmann_json pugixml::pugixml)
