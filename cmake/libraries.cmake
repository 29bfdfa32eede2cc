# How the folders of src/ become libraries. A newcomer waits for this build, so it is kept short.

# Compiles the target's sources folder by folder, each folder as one unit, so that headers are read
# and templates instantiated once. So a name is private to its folder, not to its file.
function(compile_by_folder target)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${FORGE_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()

# For code that spends its time waiting for files and tools, or is a small part of any command.
function(optimise target level)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:${flags_optimised_${level}}>)
endfunction()

# Makes the calling folder a library. Sources include each other by their path below src/.
function(forge_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  compile_by_folder(${name})
endfunction()
