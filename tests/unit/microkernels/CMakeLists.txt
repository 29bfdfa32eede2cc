add_library(microkernel_cases OBJECT
  cases.cpp conv_test.cpp harness.cpp integer_layers_test.cpp integer_test.cpp
  matmul_pool_test.cpp)
target_link_libraries(microkernel_cases PUBLIC forge_runtime forge_test_main)

add_executable(microkernel_tests compact_test.cpp elementwise_test.cpp half_test.cpp native.cpp
  real_functions_test.cpp sequence_test.cpp unpacked_test.cpp)
target_link_libraries(microkernel_tests PRIVATE microkernel_cases)
add_test(NAME microkernels COMMAND microkernel_tests)

# The same cases, with wide/'s stand-in for the AVX-512 routines linked ahead of the real ones.
if(TARGET forge_microkernels_avx512)
  set(routines depthwise gemm grouped narrow patches pool sliding winograd)
  list(TRANSFORM routines REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/runtime/microkernels/\\0.cpp")
  add_executable(microkernel_wide_tests wide/wide.cpp ${routines})
  target_include_directories(microkernel_wide_tests BEFORE PRIVATE wide .)
  target_compile_definitions(microkernel_wide_tests PRIVATE FORGE_ISA=avx512)
  set_source_files_properties(${routines} PROPERTIES COMPILE_OPTIONS -O2)

  # The other routines have no tiles. Their SSE2 code takes the name, so no real copy is linked.
  file(GLOB untiled CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/runtime/microkernels/*.cpp
    ${PROJECT_SOURCE_DIR}/src/runtime/microkernels/numeric/*.cpp)
  list(REMOVE_ITEM untiled ${routines})
  add_library(microkernel_wide_untiled OBJECT ${untiled})
  forge_runtime_rules(microkernel_wide_untiled)
  compile_by_folder(microkernel_wide_untiled)
  target_compile_definitions(microkernel_wide_untiled PRIVATE FORGE_ISA=avx512 EIGEN_NO_IO)
  target_link_libraries(microkernel_wide_untiled PRIVATE Eigen3::Eigen)

  # The integer ones are their real source, on emulated intrinsics.
  foreach(isa avx512 avx512_vnni)
    get_directory_property(sources DIRECTORY ${PROJECT_SOURCE_DIR}/src/runtime
      DEFINITION sources_for_${isa})
    list(FILTER sources INCLUDE REGEX "/microkernels/integer/")
    if(NOT sources)
      continue()
    endif()
    add_library(microkernel_emulated_${isa} OBJECT ${sources})
    forge_runtime_rules(microkernel_emulated_${isa})
    compile_by_folder(microkernel_emulated_${isa})
    target_compile_definitions(microkernel_emulated_${isa} PRIVATE FORGE_ISA=${isa} FORGE_ISA_${isa})
    target_compile_options(microkernel_emulated_${isa} PRIVATE -O1 -Wno-psabi)
    target_include_directories(microkernel_emulated_${isa} SYSTEM BEFORE PRIVATE emulated_avx512)
    target_link_libraries(microkernel_wide_tests PRIVATE microkernel_emulated_${isa})
  endforeach()

  target_link_libraries(microkernel_wide_tests PRIVATE microkernel_wide_untiled microkernel_cases)
  add_test(NAME microkernel_wide COMMAND microkernel_wide_tests)
  # A processor that has AVX-512 would run a stray instruction without a word.
  add_test(NAME microkernel_wide_needs_no_avx512
    COMMAND ${CMAKE_OBJDUMP} --disassemble $<TARGET_FILE:microkernel_wide_tests>)
  set_tests_properties(microkernel_wide_needs_no_avx512 PROPERTIES FAIL_REGULAR_EXPRESSION "%zmm")
endif()
