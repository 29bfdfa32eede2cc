# The runtime as forge itself links it: with every kernel, and with their reference implementations.
function(forge_runtime_rules target)
  set_target_properties(${target} PROPERTIES CXX_STANDARD 17)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_compile_definitions(${target} PUBLIC FORGE_IN_DRIVER)
  target_compile_options(${target} PRIVATE ${flags_for_runtime})
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/microkernels/[^/]+$")
add_library(forge_runtime STATIC ${sources})
forge_runtime_rules(forge_runtime)
compile_by_folder(forge_runtime)
# At -O2, GCC vectorises only loops that leave no remainder. Clang, which builds libraries, does all.
target_compile_options(forge_runtime PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=cheap>)
target_link_libraries(forge_runtime PRIVATE nsync protobuf::libprotobuf Threads::Threads)

function(forge_microkernels_copy isa)
  file(GLOB sources CONFIGURE_DEPENDS microkernels/*.cpp)
  add_library(forge_microkernels_${isa} OBJECT ${sources})
  forge_runtime_rules(forge_microkernels_${isa})
  compile_by_folder(forge_microkernels_${isa})
  target_compile_definitions(forge_microkernels_${isa} PRIVATE
    FORGE_ISA=${isa} Eigen=Eigen_${isa} EIGEN_FAST_MATH=0 EIGEN_MPL2_ONLY EIGEN_NO_IO)
  target_compile_options(forge_microkernels_${isa} PRIVATE ${ARGN})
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

forge_microkernels_copy(base)
# The compiler is asked, as an Arm machine builds for x86-64 when pip's Python is an x86-64 one.
include(CheckCXXSourceCompiles)
check_cxx_source_compiles([[
  #if !defined(__x86_64__) && !defined(_M_X64)
  #error
  #endif
  int main() {}]] FORGE_FOR_X86_64)
if(FORGE_FOR_X86_64)
  forge_microkernels_copy(avx2 ${flags_for_avx2})
  forge_microkernels_copy(avx512 ${flags_for_avx512})
  # zig turns off every feature that is not named, even the 512-bit registers.
  target_compile_options(forge_microkernels_avx512 PRIVATE $<$<BOOL:${ZIG}>:-mevex512>)
endif()
