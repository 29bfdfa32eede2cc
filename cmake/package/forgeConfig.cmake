# find_package(forge) gives:
#
#   forge_add_model(NAME GRAPH path [TARGET target] [CHECKPOINT prefix] [SIGNATURE key]
#                   [INPUTS input...] [OUTPUTS output...] [SET name=value...] [SOURCES file...]
#                   [CUSTOM_OPS name=file...] [DEPENDENCIES recipe...] [FLAGS flag...])
#
# It makes the library NAME, also called NAME::NAME, which forge builds again when the model changes.
# TARGET is one of `forge targets`, and by default the one that this build is for.
if(CMAKE_VERSION VERSION_LESS 3.21)
  message(FATAL_ERROR "forge needs CMake 3.21 or later")
endif()
cmake_policy(PUSH)
cmake_policy(VERSION 3.21)
include("${CMAKE_CURRENT_LIST_DIR}/forgePlatform.cmake")

# Beside an installed copy of this file, or in a checkout's build folder.
find_program(FORGE_PROGRAM forge REQUIRED NO_CMAKE_FIND_ROOT_PATH
  HINTS "${CMAKE_CURRENT_LIST_DIR}/../../.." "${CMAKE_CURRENT_LIST_DIR}/../../build"
  PATH_SUFFIXES bin Scripts)

function(_forge_default_target variable)
  forge_detect_platform(os arch)
  string(REGEX REPLACE "x86_64|arm64ec" x64 target "${os}-${arch}") # ARM64EC links x64 code
  string(REPLACE windows win target "${target}")
  string(REPLACE simulator sim target "${target}")
  if(os STREQUAL "wasi")
    set(target wasm32)
  elseif(target STREQUAL "linux-arm" AND CMAKE_SYSTEM_PROCESSOR MATCHES "^armv6")
    set(target rpi-zero)
  elseif(target STREQUAL "linux-arm")
    set(target rpi)
  elseif(target STREQUAL "android-arm")
    set(target android-armv7)
  elseif(target MATCHES "^linux-(x64|arm64)$" AND CMAKE_LIBRARY_ARCHITECTURE MATCHES "musl")
    string(APPEND target -musl)
  elseif(target MATCHES ";")
    message(FATAL_ERROR "forge_add_model builds for one architecture, and this build has ${arch}; "
      "use `forge generate cmake` instead")
  endif()
  set(${variable} "${target}" PARENT_SCOPE)
endfunction()

# The files that forge reads now, and those that may take their place, such as a newer version's.
function(_forge_model_files variable graph checkpoint)
  cmake_path(GET graph STEM LAST_ONLY stem)
  cmake_path(GET graph PARENT_PATH folder)
  execute_process(COMMAND "${FORGE_PROGRAM}" model-files "${graph}" "${checkpoint}"
    OUTPUT_VARIABLE starts OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX REPLACE "\r?\n" ";" starts "${starts}")
  if(IS_DIRECTORY "${graph}")
    list(APPEND starts "${graph}/")
  elseif(stem STREQUAL "saved_model")
    list(APPEND starts "${graph}" "${folder}/variables/")
  else() # a .meta file's checkpoint lies beside it
    list(APPEND starts "${graph}" "${folder}/${stem}.index" "${folder}/${stem}.data-")
  endif()
  if(IS_DIRECTORY "${checkpoint}")
    list(APPEND starts "${checkpoint}/")
  elseif(checkpoint)
    string(REGEX REPLACE "\\.(index|meta|data-[^/]*)$" "" checkpoint "${checkpoint}")
    list(APPEND starts "${checkpoint}.")
  endif()
  set(files "")
  foreach(start IN LISTS starts)
    string(REGEX REPLACE "([[*?])" "[\\1]" pattern "${start}")
    if(start MATCHES "/$")
      file(GLOB_RECURSE found CONFIGURE_DEPENDS "${pattern}*")
    else()
      file(GLOB found CONFIGURE_DEPENDS LIST_DIRECTORIES false "${pattern}*")
    endif()
    list(APPEND files ${found})
  endforeach()
  list(REMOVE_DUPLICATES files)
  set(${variable} "${files}" PARENT_SCOPE)
endfunction()

function(_forge_user_code_flags variable sources custom_ops dependencies)
  list(TRANSFORM dependencies PREPEND --dependency= OUTPUT_VARIABLE flags)
  foreach(file IN LISTS sources)
    cmake_path(ABSOLUTE_PATH file)
    list(APPEND flags "--source=${file}")
  endforeach()
  foreach(entry IN LISTS custom_ops)
    if(entry MATCHES "^([^=]+)=(.+)$")
      cmake_path(ABSOLUTE_PATH CMAKE_MATCH_2 OUTPUT_VARIABLE file)
      set(entry "${CMAKE_MATCH_1}=${file}")
    endif()
    list(APPEND flags "--custom-op=${entry}")
  endforeach()
  set(${variable} "${flags}" PARENT_SCOPE)
endfunction()

function(forge_add_model name)
  cmake_parse_arguments(PARSE_ARGV 1 model "" "GRAPH;TARGET;CHECKPOINT;SIGNATURE"
    "INPUTS;OUTPUTS;SET;SOURCES;CUSTOM_OPS;DEPENDENCIES;FLAGS")
  if(NOT model_GRAPH OR DEFINED model_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "forge_add_model takes NAME GRAPH path, and then any of TARGET, CHECKPOINT, "
      "SIGNATURE, INPUTS, OUTPUTS, SET, SOURCES, CUSTOM_OPS, DEPENDENCIES and FLAGS; "
      "it was given: ${ARGV}")
  endif()
  set(targets "${model_TARGET}")
  if(NOT model_TARGET AND XCODE AND CMAKE_SYSTEM_NAME STREQUAL "iOS")
    set(targets ios-arm64,ios-sim-arm64,ios-sim-x64)
  elseif(NOT model_TARGET AND XCODE AND CMAKE_SYSTEM_NAME MATCHES "^(tv|watch)OS$")
    string(REPLACE OS "${CMAKE_MATCH_1}os" targets OS-arm64,OS-sim-arm64,OS-sim-x64)
  elseif(NOT model_TARGET AND XCODE AND CMAKE_SYSTEM_NAME STREQUAL "visionOS")
    set(targets visionos-arm64,visionos-sim-arm64)
  elseif(NOT model_TARGET AND XCODE AND CMAKE_SYSTEM_NAME STREQUAL "Darwin")
    set(targets macos-arm64,macos-x64)
  elseif(NOT model_TARGET)
    _forge_default_target(targets)
  endif()
  string(REGEX MATCH "^[^,]+" first_target "${targets}")

  set(out "${CMAKE_CURRENT_BINARY_DIR}/forge/${name}")
  cmake_path(ABSOLUTE_PATH model_GRAPH)
  set(arguments build --no-project "--graph=${model_GRAPH}" "--name=${name}"
    "--target=${targets}" "--out=${out}")
  if(model_CHECKPOINT)
    cmake_path(ABSOLUTE_PATH model_CHECKPOINT)
    list(APPEND arguments "--checkpoint=${model_CHECKPOINT}")
  endif()
  list(TRANSFORM model_SIGNATURE PREPEND --signature=)
  list(TRANSFORM model_INPUTS PREPEND --input=)
  list(TRANSFORM model_OUTPUTS PREPEND --output=)
  list(TRANSFORM model_SET PREPEND --set=)
  _forge_user_code_flags(user_code "${model_SOURCES}" "${model_CUSTOM_OPS}" "${model_DEPENDENCIES}")
  list(APPEND arguments ${model_SIGNATURE} ${model_INPUTS} ${model_OUTPUTS} ${model_SET}
    ${user_code} ${model_FLAGS})

  # In a script, as a shell or Make would take a $(…) in a name for its own.
  set(words "")
  foreach(word IN LISTS FORGE_PROGRAM arguments)
    string(APPEND words " [====[${word}]====]")
  endforeach()
  file(WRITE "${out}/build.new" "execute_process(COMMAND${words} COMMAND_ERROR_IS_FATAL ANY)\n")
  file(COPY_FILE "${out}/build.new" "${out}/build.cmake" ONLY_IF_DIFFERENT)

  # Now, for the names of its files and of the system's libraries. Later, whenever the model changes.
  set(package "${out}/${first_target}/lib/cmake/${name}/${name}Config.cmake")
  if(NOT EXISTS "${package}")
    include("${out}/build.cmake")
  endif()
  include("${package}")
  set_target_properties(${name}::${name} PROPERTIES IMPORTED_GLOBAL TRUE)
  get_target_property(archive ${name}::${name} IMPORTED_LOCATION)
  if(XCODE AND NOT model_TARGET)
    forge_link_by_sdk(${name} ios-arm64 "${out}/ios-arm64"
      ios-simulator-arm64 "${out}/ios-sim-arm64" ios-simulator-x86_64 "${out}/ios-sim-x64"
      macos-arm64 "${out}/macos-arm64" macos-x86_64 "${out}/macos-x64")
  endif()

  _forge_model_files(files "${model_GRAPH}" "${model_CHECKPOINT}")
  # Only forge knows what the code includes, and which files are samples, so each build asks.
  if(user_code OR model_FLAGS MATCHES "--calibrate")
    add_custom_command(OUTPUT "${out}/always" COMMAND "${CMAKE_COMMAND}" -E true COMMENT "")
    set_source_files_properties("${out}/always" PROPERTIES SYMBOLIC TRUE)
    list(APPEND files "${out}/always")
  endif()
  add_custom_command(OUTPUT "${out}/built"
    BYPRODUCTS "${archive}" "${out}/${first_target}/include/${name}.h"
    COMMAND "${CMAKE_COMMAND}" -P "${out}/build.cmake"
    COMMAND "${CMAKE_COMMAND}" -E touch "${out}/built"
    DEPENDS ${files} "${out}/build.cmake" "${FORGE_PROGRAM}"
    COMMENT "Building the model ${name} for ${targets}"
    VERBATIM)
  add_custom_target(${name}_model DEPENDS "${out}/built")
  add_dependencies(${name}::${name} ${name}_model)
  add_library(${name} ALIAS ${name}::${name})
endfunction()

cmake_policy(POP)
