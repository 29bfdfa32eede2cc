forge_library(forge_graph)
target_link_libraries(forge_graph PUBLIC forge_runtime forge_support)
optimise(forge_graph lightly)
