# The runtime as forge itself links it: with every kernel, and with their reference implementations.

# The compiler is asked, as an Arm machine builds for x86-64 when pip's Python is an x86-64 one.
include(CheckCXXSourceCompiles)
check_cxx_source_compiles([[
  #if !defined(__x86_64__) && !defined(_M_X64)
  #error
  #endif
  int main() {}]] FORGE_FOR_X86_64)
check_cxx_source_compiles([[
  #if !defined(__aarch64__) && !defined(_M_ARM64)
  #error
  #endif
  int main() {}]] FORGE_FOR_ARM64)

# Adds an instruction set to `instruction_sets`, unless the compiler is too old for it.
function(add_if_it_compiles isa)
  set(CMAKE_REQUIRED_DEFINITIONS -DFORGE_ISA_${isa})
  set(CMAKE_REQUIRED_INCLUDES ${PROJECT_SOURCE_DIR}/src)
  list(JOIN flags_for_${isa} " " CMAKE_REQUIRED_FLAGS)
  check_cxx_source_compiles([[
    #include "runtime/microkernels/probe.h"
    int main() {}]] FORGE_COMPILES_${isa})
  if(FORGE_COMPILES_${isa})
    set(instruction_sets ${instruction_sets} ${isa} PARENT_SCOPE)
  else()
    set_property(GLOBAL APPEND PROPERTY forge_missing_sets FORGE_WITHOUT_${isa})
  endif()
endfunction()

set(instruction_sets base)
if(FORGE_FOR_X86_64)
  if(ZIG) # it turns off every feature that is not named, even the 512-bit registers
    list(APPEND flags_for_avx512 -mevex512)
    list(APPEND flags_for_avx512_vnni -mevex512)
  endif()
  list(APPEND instruction_sets avx2 avx512)
  add_if_it_compiles(avx512_vnni)
elseif(FORGE_FOR_ARM64)
  if(ZIG) # it takes -march for the name of a CPU
    set(flags_for_fp16 -mcpu=baseline+fullfp16)
    set(flags_for_dotprod -mcpu=baseline+dotprod)
    set(flags_for_i8mm -mcpu=baseline+dotprod+i8mm)
  endif()
  add_if_it_compiles(fp16)
  add_if_it_compiles(dotprod)
  add_if_it_compiles(i8mm)
endif()

function(forge_runtime_rules target)
  set_target_properties(${target} PROPERTIES CXX_STANDARD 17)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  get_property(missing_sets GLOBAL PROPERTY forge_missing_sets)
  target_compile_definitions(${target} PUBLIC FORGE_IN_DRIVER ${missing_sets})
  target_compile_options(${target} PRIVATE ${flags_for_runtime})
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/src/runtime/microkernels/")
add_library(forge_runtime STATIC ${sources})
forge_runtime_rules(forge_runtime)
compile_by_folder(forge_runtime)
# At -O2, GCC vectorises only loops that leave no remainder. Clang, which builds libraries, does all.
target_compile_options(forge_runtime PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=cheap>)
target_link_libraries(forge_runtime PRIVATE nsync protobuf::libprotobuf JPEG::JPEG PNG::PNG
  Threads::Threads)
if(FORGE_FOR_ARM64)
  target_compile_definitions(forge_runtime PRIVATE FORGE_DETECT_ARM_FEATURES)
endif()

# Lists each microkernel's source in sources_for_<set>, for the copies that its header declares.
file(GLOB_RECURSE sources_for_base CONFIGURE_DEPENDS microkernels/*.cpp)
foreach(source IN LISTS sources_for_base)
  cmake_path(REPLACE_EXTENSION source .h OUTPUT_VARIABLE header)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
  file(READ ${header} text)
  foreach(isa IN LISTS instruction_sets)
    if(text MATCHES "\nFORGE_MICROKERNEL\\([^(]*\\(([^)]*[ ,\n])?${isa}[,)]")
      list(APPEND sources_for_${isa} ${source})
    endif()
  endforeach()
endforeach()

function(forge_microkernels_copy isa)
  add_library(forge_microkernels_${isa} OBJECT ${sources_for_${isa}})
  forge_runtime_rules(forge_microkernels_${isa})
  compile_by_folder(forge_microkernels_${isa})
  target_compile_definitions(forge_microkernels_${isa} PRIVATE
    FORGE_ISA=${isa} FORGE_ISA_${isa} Eigen=Eigen_${isa} EIGEN_FAST_MATH=0 EIGEN_MPL2_ONLY EIGEN_NO_IO)
  target_compile_options(forge_microkernels_${isa} PRIVATE ${flags_for_${isa}})
  if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    # Or Eigen takes Clang for a GCC before 5, and wraps its vectors in a way that AVX-512 rejects.
    target_compile_options(forge_microkernels_${isa} PRIVATE -U__GXX_ABI_VERSION -D__GXX_ABI_VERSION=1004)
  endif()
  if(FORGE_FUZZ)
    # Their loops have no branches worth finding, and would take many times as long to compile.
    target_compile_options(forge_microkernels_${isa} PRIVATE -fno-sanitize=fuzzer-no-link,undefined)
  endif()
  set_property(GLOBAL APPEND PROPERTY forge_microkernels_objects $<TARGET_OBJECTS:forge_microkernels_${isa}>)
  target_link_libraries(forge_microkernels_${isa} PRIVATE Eigen3::Eigen)
  target_sources(forge_runtime PRIVATE $<TARGET_OBJECTS:forge_microkernels_${isa}>)
endfunction()

foreach(isa IN LISTS instruction_sets)
  if(sources_for_${isa})
    forge_microkernels_copy(${isa})
  endif()
endforeach()
