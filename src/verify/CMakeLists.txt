forge_library(forge_verify)
target_link_libraries(forge_verify PUBLIC forge_inspect forge_import
                                   PRIVATE nlohmann_json::nlohmann_json pugixml::pugixml)
optimise(forge_verify lightly)
