# The libraries that forge is built with, compiled into it from the archives in FORGE_SOURCES. They
# get the names that system_libraries.cmake gives them. Only what forge calls is compiled, and the
# libraries' own CMake files are passed over, as each of their many checks costs a cross link.

set(bundled ${PROJECT_BINARY_DIR}/bundled)

# Unpacks each archive to bundled/<Debian's name for the package>.
file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/sources.txt pins REGEX "^[0-9a-f]")
foreach(pin IN LISTS pins)
  string(REGEX MATCH "^([^ ]+) (([^_]+)[^ ]+)" pin "${pin}")
  set(pinned_hash ${CMAKE_MATCH_1})
  set(archive ${FORGE_SOURCES}/${CMAKE_MATCH_2})
  set(folder ${bundled}/${CMAKE_MATCH_3})
  if(EXISTS ${folder}/${pinned_hash})
    continue()
  endif()
  file(SHA256 ${archive} hash)
  if(NOT hash STREQUAL pinned_hash)
    message(FATAL_ERROR "${archive} is not the archive that cmake/sources.txt pins")
  endif()
  file(REMOVE_RECURSE ${folder} ${bundled}/unpacking)
  file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${bundled}/unpacking)
  file(GLOB top ${bundled}/unpacking/*)
  file(RENAME ${top} ${folder})
  file(TOUCH ${folder}/${pinned_hash})
endforeach()

function(bundle_headers name folder)
  add_library(${name} INTERFACE IMPORTED)
  target_include_directories(${name} INTERFACE ${bundled}/${folder})
endfunction()

function(bundle_library name headers)
  add_library(${name} STATIC ${ARGN})
  target_include_directories(${name} SYSTEM PUBLIC ${bundled}/${headers})
  target_compile_options(${name} PRIVATE -w)
  set_target_properties(${name} PROPERTIES CXX_STANDARD 17)
endfunction()

bundle_headers(CLI11::CLI11 cli11/include)
bundle_headers(Eigen3::Eigen eigen3)
bundle_headers(nlohmann_json::nlohmann_json nlohmann-json3/include)

file(COPY ${bundled}/libkainjow-mustache/mustache.hpp DESTINATION ${bundled}/mustache/kainjow)
bundle_headers(mustache mustache)

bundle_library(fmt fmtlib/include ${bundled}/fmtlib/src/format.cc)
add_library(fmt::fmt ALIAS fmt)

bundle_library(pugixml pugixml/src ${bundled}/pugixml/src/pugixml.cpp)
add_library(pugixml::pugixml ALIAS pugixml)

bundle_headers(spdlog::spdlog spdlog/include)
target_compile_definitions(spdlog::spdlog INTERFACE SPDLOG_FMT_EXTERNAL)

file(GLOB sources ${bundled}/yaml-cpp/src/*.cpp)
bundle_library(yaml-cpp yaml-cpp/include ${sources})
target_compile_definitions(yaml-cpp PUBLIC YAML_CPP_STATIC_DEFINE)

# BoringSSL has OpenSSL's interface to digests, and compiles with no configuration step.
set(boringssl android-platform-external-boringssl)
set(sources
  base64/base64 err/err mem thread_pthread thread_win fipsmodule/digest/digest fipsmodule/digest/digests
  fipsmodule/md4/md4 fipsmodule/md5/md5 fipsmodule/sha/sha1 fipsmodule/sha/sha256
  fipsmodule/sha/sha512)
list(TRANSFORM sources REPLACE ".+" "${bundled}/${boringssl}/src/crypto/\\0.c")
bundle_library(crypto ${boringssl}/src/include ${sources} ${bundled}/${boringssl}/err_data.c)
target_compile_definitions(crypto PRIVATE OPENSSL_NO_ASM WIN32_LEAN_AND_MEAN)
add_library(OpenSSL::Crypto ALIAS crypto)

file(GLOB sources ${bundled}/zlib/*.c)
list(FILTER sources EXCLUDE REGEX "/gz[a-z]+\\.c$")
bundle_library(minizip zlib ${sources} ${bundled}/minizip/zip.c ${bundled}/minizip/ioapi.c)
file(GLOB headers ${bundled}/minizip/*.h)
file(COPY ${headers} DESTINATION ${bundled}/minizip-headers/minizip)
target_include_directories(minizip SYSTEM PUBLIC ${bundled}/minizip-headers)
# It knows only Linux's names for the calls on large files, where the plain ones serve as well.
target_compile_definitions(minizip PUBLIC USE_FILE32API NOCRYPT)
# Or zlib takes macOS for the classic Mac OS, and defines fdopen away.
set_source_files_properties(${bundled}/zlib/zutil.c PROPERTIES COMPILE_DEFINITIONS fdopen=fdopen)

set(HAVE_SYS_UIO_H_01 0)
configure_file(${bundled}/snappy/snappy-stubs-public.h.in ${bundled}/snappy/snappy-stubs-public.h)
file(GLOB sources ${bundled}/snappy/snappy.cc ${bundled}/snappy/snappy-s*.cc)
bundle_library(snappy snappy ${sources})
add_library(Snappy::snappy ALIAS snappy)

set(sources
  any any_lite arena arenastring arenaz_sampler descriptor descriptor.pb descriptor_database
  dynamic_message extension_set extension_set_heavy generated_enum_util generated_message_bases
  generated_message_reflection generated_message_util implicit_weak_message inlined_string_field
  io/coded_stream io/io_win32 io/strtod io/tokenizer io/zero_copy_stream io/zero_copy_stream_impl
  io/zero_copy_stream_impl_lite map map_field message message_lite parse_context reflection_ops
  repeated_field repeated_ptr_field stubs/common stubs/int128 stubs/status stubs/stringpiece
  stubs/stringprintf stubs/structurally_valid stubs/strutil stubs/substitute text_format
  unknown_field_set wire_format wire_format_lite)
list(TRANSFORM sources REPLACE ".+" "${bundled}/protobuf/src/google/protobuf/\\0.cc")
bundle_library(protobuf protobuf/src ${sources})
add_library(protobuf::libprotobuf ALIAS protobuf)
# The build machine's own. Its code compiles only with the same release of the library.
find_program(Protobuf_PROTOC_EXECUTABLE protoc REQUIRED)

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
target_include_directories(nsync PRIVATE ${nsync}/internal ${nsync}/platform/gcc_no_tls
  ${nsync}/platform/gcc_new ${platform} ${nsync}/platform/posix)

# libuv's sources differ by system, so its own file chooses them.
block()
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  add_subdirectory(${bundled}/libuv1 ${bundled}/libuv1-build EXCLUDE_FROM_ALL SYSTEM)
endblock()
target_compile_options(uv_a PRIVATE -w)
add_library(libuv ALIAS uv_a)
