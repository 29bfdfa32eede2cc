set(kernel_list ${CMAKE_CURRENT_BINARY_DIR}/kernel_list.inc)
set(list_kernels ${PROJECT_SOURCE_DIR}/cmake/list_kernels.cmake)
file(GLOB kernel_sources CONFIGURE_DEPENDS ../runtime/kernels/*.cpp)
add_custom_command(
  OUTPUT ${kernel_list}
  COMMAND ${CMAKE_COMMAND} -DSOURCE_ROOT=${PROJECT_SOURCE_DIR}/src -DOUTPUT=${kernel_list}
          -P ${list_kernels}
  DEPENDS ${kernel_sources} ${list_kernels}
  VERBATIM)

add_custom_target(forge_kernel_list DEPENDS ${kernel_list})

forge_library(forge_compiler)
add_dependencies(forge_compiler forge_kernel_list)
target_include_directories(forge_compiler PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(forge_compiler PUBLIC forge_graph)
