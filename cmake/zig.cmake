# A CMake toolchain file that compiles forge itself with zig.
#   ZIG         the program
#   ZIG_TARGET  such as x86_64-windows-gnu or aarch64-macos.13.0
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ZIG ZIG_TARGET)
string(REGEX MATCH "^[^-]+" CMAKE_SYSTEM_PROCESSOR ${ZIG_TARGET})
if(ZIG_TARGET MATCHES "windows")
  set(CMAKE_SYSTEM_NAME Windows)
elseif(ZIG_TARGET MATCHES "macos")
  set(CMAKE_SYSTEM_NAME Darwin)
else()
  set(CMAKE_SYSTEM_NAME Linux)
endif()

set(CMAKE_C_COMPILER ${ZIG} cc -target ${ZIG_TARGET})
set(CMAKE_CXX_COMPILER ${ZIG} c++ -target ${ZIG_TARGET})
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
foreach(language IN ITEMS C CXX)
  # zig adds debug information unless told, and sanitisers where it does not optimise.
  set(CMAKE_${language}_FLAGS_INIT "-g0 -fno-sanitize=undefined")
  # Or CMake links a program to learn the compiler's name, for which zig builds a whole C++ library.
  set(CMAKE_${language}_COMPILER_ID_FLAGS_ALWAYS -c)
  set(CMAKE_${language}_ARCHIVE_CREATE "\"${ZIG}\" ar qcs <TARGET> <OBJECTS>")
  set(CMAKE_${language}_ARCHIVE_FINISH "")
endforeach()
# Only in a release, as zig builds its C and C++ libraries a second time for it.
set(CMAKE_EXE_LINKER_FLAGS_RELEASE_INIT -s)
set(CMAKE_RC_COMPILER ${ZIG})
set(CMAKE_RC_COMPILE_OBJECT "\"${ZIG}\" rc /:auto-includes none /:output-format coff /:target ${CMAKE_SYSTEM_PROCESSOR} /fo <OBJECT> -- <SOURCE>")
