# The libraries that forge is built with, compiled into it from the archives that sources.txt pins.
# They get the names that system_libraries.cmake gives them. Users wait for this build, so only what
# forge calls is compiled, and the libraries' own CMake files and their many checks are passed over.
include(${CMAKE_CURRENT_LIST_DIR}/pinned_sources.cmake)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${FORGE_PINS})

set(bundled ${PROJECT_BINARY_DIR}/bundled)
set(glue ${CMAKE_CURRENT_LIST_DIR}/bundled)

if(MSVC)
  # Eigen's NEON code needs them with cl.exe.
  file(GLOB eigen_patches CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/recipes/eigen/*.patch)
endif()

unpack_library(cli11 ${bundled} LICENSE include)
unpack_library(eigen ${bundled} COPYING.* Eigen PATCHES ${eigen_patches})
unpack_library(fmt ${bundled} LICENSE.rst include src)
unpack_library(json ${bundled} LICENSE.MIT include/nlohmann)
unpack_library(libuv ${bundled} LICENSE CMakeLists.txt configure.ac *.pc.in include src)
unpack_library(mbedtls ${bundled} LICENSE include/mbedtls library)
unpack_library(mustache ${bundled} LICENSE mustache.hpp)
unpack_library(nsync ${bundled} LICENSE internal platform public)
unpack_library(protobuf ${bundled} LICENSE src/google)
unpack_library(pugixml ${bundled} LICENSE.md src)
unpack_library(snappy ${bundled} COPYING snappy*)
unpack_library(spdlog ${bundled} LICENSE include)
unpack_library(yaml-cpp ${bundled} LICENSE include src)
unpack_library(zlib ${bundled} LICENSE *.c *.h)
file(REMOVE_RECURSE ${bundled}/unpacking)

# All that stays the same while forge's own sources change.
add_custom_target(bundled_libraries)

function(bundle_headers name folder)
  add_library(${name} INTERFACE IMPORTED)
  target_include_directories(${name} INTERFACE ${bundled}/${folder})
endfunction()

function(bundle_library name headers)
  add_library(${name} STATIC ${ARGN})
  target_include_directories(${name} SYSTEM PUBLIC ${bundled}/${headers})
  target_compile_options(${name} PRIVATE -w)
  set_target_properties(${name} PROPERTIES C_STANDARD 11 CXX_STANDARD 17)
  add_dependencies(bundled_libraries ${name})
endfunction()

bundle_headers(CLI11::CLI11 cli11/include)
bundle_headers(Eigen3::Eigen eigen)
bundle_headers(nlohmann_json::nlohmann_json json/include)

file(COPY ${bundled}/mustache/mustache.hpp DESTINATION ${bundled}/mustache/include/kainjow)
bundle_headers(mustache mustache/include)

bundle_library(fmt fmt/include ${bundled}/fmt/src/format.cc)
# Clang 20 and later reject this release's checks of format strings, which also take time.
target_compile_definitions(fmt PUBLIC FMT_CONSTEVAL=)
add_library(fmt::fmt ALIAS fmt)

bundle_library(pugixml pugixml/src ${bundled}/pugixml/src/pugixml.cpp)
target_compile_definitions(pugixml PUBLIC PUGIXML_NO_XPATH)
optimise(pugixml lightly)
add_library(pugixml::pugixml ALIAS pugixml)

bundle_headers(spdlog::spdlog spdlog/include)
target_compile_definitions(spdlog::spdlog INTERFACE SPDLOG_FMT_EXTERNAL)

file(GLOB sources ${bundled}/yaml-cpp/src/*.cpp)
bundle_library(yaml-cpp yaml-cpp/include ${sources})
target_compile_definitions(yaml-cpp PUBLIC YAML_CPP_STATIC_DEFINE)
# It forgets <cstdint>, which GCC 15's other headers do not include.
target_precompile_headers(yaml-cpp PRIVATE <cstdint> <iostream> <map> <memory> <sstream> <vector>)
optimise(yaml-cpp lightly)
add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)

set(sources base64 constant_time platform_util sha256)
list(TRANSFORM sources REPLACE ".+" "${bundled}/mbedtls/library/\\0.c")
bundle_library(mbedtls mbedtls/include ${sources})
target_include_directories(mbedtls SYSTEM PUBLIC ${glue})
target_compile_definitions(mbedtls PUBLIC MBEDTLS_CONFIG_FILE="mbedtls_config.h")
add_library(OpenSSL::Crypto ALIAS mbedtls)

set(sources adler32 crc32 deflate trees zutil contrib/minizip/ioapi contrib/minizip/zip)
list(TRANSFORM sources REPLACE ".+" "${bundled}/zlib/\\0.c")
bundle_library(minizip zlib ${sources})
target_include_directories(minizip SYSTEM PUBLIC ${bundled}/zlib/contrib)
# It knows only Linux's names for the calls on large files, where the plain ones serve as well.
target_compile_definitions(minizip PUBLIC USE_FILE32API NOCRYPT)

set(HAVE_SYS_UIO_H_01 0)
configure_file(${bundled}/snappy/snappy-stubs-public.h.in ${bundled}/snappy/snappy-stubs-public.h)
file(GLOB sources ${bundled}/snappy/snappy.cc ${bundled}/snappy/snappy-s*.cc)
bundle_library(snappy snappy ${sources})
add_library(Snappy::snappy ALIAS snappy)

set(protobuf ${bundled}/protobuf/src/google/protobuf)
set(protobuf_headers <algorithm> <atomic> <functional> <iostream> <map> <mutex> <set> <sstream>
  <string> <unordered_map> <unordered_set> <vector>)
set(sources
  any any_lite arena arenastring arenaz_sampler descriptor descriptor.pb descriptor_database
  dynamic_message extension_set extension_set_heavy generated_enum_util generated_message_bases
  generated_message_reflection generated_message_util implicit_weak_message inlined_string_field
  io/coded_stream io/io_win32 io/strtod io/tokenizer io/zero_copy_stream io/zero_copy_stream_impl
  io/zero_copy_stream_impl_lite map map_field message message_lite parse_context reflection_ops
  repeated_field repeated_ptr_field stubs/common stubs/int128 stubs/status stubs/stringpiece
  stubs/stringprintf stubs/structurally_valid stubs/strutil stubs/substitute text_format
  unknown_field_set wire_format wire_format_lite)
list(TRANSFORM sources REPLACE ".+" "${protobuf}/\\0.cc")
bundle_library(protobuf protobuf/src ${sources})
target_precompile_headers(protobuf PRIVATE ${protobuf_headers})
target_link_libraries(protobuf PRIVATE Threads::Threads)
optimise(protobuf lightly)
add_library(protobuf::libprotobuf ALIAS protobuf)

if(CMAKE_CROSSCOMPILING)
  # The build machine's own. Its code compiles only with the same release of the library.
  find_program(Protobuf_PROTOC_EXECUTABLE protoc REQUIRED)
  add_executable(protobuf::protoc IMPORTED)
  set_target_properties(protobuf::protoc PROPERTIES IMPORTED_LOCATION ${Protobuf_PROTOC_EXECUTABLE})
else()
  set(sources
    code_generator importer parser ../io/printer cpp/enum cpp/enum_field cpp/extension cpp/field
    cpp/file cpp/generator cpp/helpers cpp/map_field cpp/message cpp/message_field
    cpp/padding_optimizer cpp/parse_function_generator cpp/primitive_field cpp/service
    cpp/string_field plugin.pb)
  list(TRANSFORM sources REPLACE ".+" "${protobuf}/compiler/\\0.cc")
  add_executable(protoc ${glue}/protoc.cpp ${sources})
  set_target_properties(protoc PROPERTIES CXX_STANDARD 17)
  target_compile_options(protoc PRIVATE -w ${flags_optimised_not})
  target_precompile_headers(protoc PRIVATE ${protobuf_headers} <google/protobuf/descriptor.pb.h>)
  target_link_libraries(protoc PRIVATE protobuf)
  add_dependencies(bundled_libraries protoc)
  add_executable(protobuf::protoc ALIAS protoc)
endif()

# The runtime uses nsync's semaphore alone.
set(nsync ${bundled}/nsync)
if(WIN32)
  set(platform ${PROJECT_SOURCE_DIR}/recipes/nsync/windows)
  file(GLOB sources ${platform}/*.c)
else()
  set(platform ${nsync}/platform/$<IF:$<BOOL:${APPLE}>,macos,linux>)
  set(sources ${nsync}/platform/posix/src/nsync_semaphore_mutex.c)
endif()
bundle_library(nsync nsync/public ${sources}
  ${nsync}/internal/time_internal.c ${nsync}/platform/posix/src/time_rep.c)
if(MSVC)
  set(platform ${platform} ${nsync}/platform/msvc ${nsync}/platform/win32)
else()
  set(platform ${nsync}/platform/gcc_no_tls ${nsync}/platform/gcc_new ${platform})
endif()
target_include_directories(nsync PRIVATE ${nsync}/internal ${platform} ${nsync}/platform/posix)

# libuv's sources differ by system, so its own file chooses them.
block()
  set(CMAKE_POLICY_VERSION_MINIMUM 3.10)  # CMake 4 refuses the version that the file asks for
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  add_subdirectory(${bundled}/libuv ${bundled}/libuv-build EXCLUDE_FROM_ALL SYSTEM)
endblock()
target_compile_options(uv_a PRIVATE -w)
optimise(uv_a lightly)
add_dependencies(bundled_libraries uv_a)
add_library(libuv ALIAS uv_a)
