# forge_detect_platform(OS ARCH) sets two variables to what this build is for, in the words of
# forge's profiles: such as linux and arm64, or ios-simulator and x86_64. ARCH may also be arm64ec.
function(forge_detect_platform os_variable arch_variable)
  string(TOLOWER "${CMAKE_SYSTEM_NAME}" os)
  if(os STREQUAL "darwin")
    set(os macos)
  elseif(os STREQUAL "ios" AND "${CMAKE_OSX_SYSROOT}" MATCHES "[Ss]imulator")
    set(os ios-simulator)
  endif()

  set(arch "${CMAKE_SYSTEM_PROCESSOR}")
  if(APPLE AND CMAKE_OSX_ARCHITECTURES)
    set(arch "${CMAKE_OSX_ARCHITECTURES}")
  elseif(MSVC AND CMAKE_C_COMPILER_ARCHITECTURE_ID)
    set(arch "${CMAKE_C_COMPILER_ARCHITECTURE_ID}")
  elseif(MSVC)
    set(arch "${CMAKE_CXX_COMPILER_ARCHITECTURE_ID}")
  elseif(NOT arch AND os STREQUAL "ios") # CMake names no processor for iOS
    set(arch arm64)
  elseif(NOT arch AND os STREQUAL "ios-simulator")
    set(arch "${CMAKE_HOST_SYSTEM_PROCESSOR}")
  elseif(NOT arch AND "${CMAKE_LIBRARY_ARCHITECTURE}" MATCHES "^[^-]+") # nor may a toolchain file
    set(arch "${CMAKE_MATCH_0}")
  endif()

  # The processor is no guide to the width: 32-bit Raspberry Pi OS says aarch64 on a 64-bit kernel.
  string(TOLOWER "${arch}" arch)
  if(arch MATCHES "^(x64|amd64|x86_64|x86|i[3-6]86)$")
    set(arch x86_64)
    if(CMAKE_SIZEOF_VOID_P EQUAL 4)
      set(arch x86)
    endif()
  elseif(arch MATCHES "^(arm|aarch64)[^;]*$" AND NOT arch STREQUAL "arm64ec")
    set(arch arm64)
    if(CMAKE_SIZEOF_VOID_P EQUAL 4)
      set(arch arm)
    endif()
  endif()

  set(${os_variable} "${os}" PARENT_SCOPE)
  set(${arch_variable} "${arch}" PARENT_SCOPE)
endfunction()

# Xcode chooses between a device and the simulator, and the processors, each time that it builds.
# forge_link_by_sdk(NAME PLATFORM FOLDER...) has it choose the archive of NAME::NAME too. Each folder
# is one that forge wrote for a target, after its platform, such as ios-simulator-arm64.
function(forge_link_by_sdk name)
  set(links "${CMAKE_CURRENT_BINARY_DIR}/forge-sdks/${name}")
  file(REMOVE_RECURSE "${links}")
  file(MAKE_DIRECTORY "${links}")
  while(ARGN)
    list(POP_FRONT ARGN platform folder)
    string(REPLACE ios-simulator- iphonesimulator- platform "${platform}")
    string(REPLACE ios- iphoneos- platform "${platform}")
    string(REPLACE macos- macosx- platform "${platform}")
    if(NOT IS_SYMLINK "${links}/${platform}")
      file(CREATE_LINK "${folder}" "${links}/${platform}" SYMBOLIC)
    endif()
  endwhile()
  set_target_properties(${name}::${name} PROPERTIES
    IMPORTED_LOCATION "${links}/$(PLATFORM_NAME)-$(CURRENT_ARCH)/lib/lib${name}.a")
endfunction()
