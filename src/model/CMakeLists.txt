set(proto_sources ${CMAKE_CURRENT_BINARY_DIR}/tensorflow.pb.cc)
add_custom_command(
  OUTPUT ${proto_sources} tensorflow.pb.h
  COMMAND ${Protobuf_PROTOC_EXECUTABLE} --cpp_out=. -I${CMAKE_CURRENT_SOURCE_DIR} tensorflow.proto
  DEPENDS tensorflow.proto
  VERBATIM)
set_source_files_properties(${proto_sources} PROPERTIES COMPILE_OPTIONS -w)

file(GLOB families CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/ops ops/*.cpp)
list(TRANSFORM families REPLACE "(.*)\\.cpp" "FAMILY(\\1)\n")
string(JOIN "" families ${families})
file(CONFIGURE OUTPUT op_families.inc CONTENT "${families}")

forge_library(forge_model)
target_sources(forge_model PRIVATE ${proto_sources})
target_include_directories(forge_model SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(forge_model PUBLIC forge_graph PRIVATE protobuf::libprotobuf Snappy::snappy)
# Importing is a small part of any build, and this halves the time that the folder takes to compile.
target_compile_options(forge_model PRIVATE $<$<CONFIG:Release>:-O1>)
