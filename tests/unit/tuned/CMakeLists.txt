add_library(tuned_cases OBJECT cases.cpp conv_test.cpp harness.cpp tuned_test.cpp)
target_link_libraries(tuned_cases PUBLIC forge_runtime forge_test_main)

add_executable(tuned_tests elementwise_test.cpp native.cpp sequence_test.cpp)
target_link_libraries(tuned_tests PRIVATE tuned_cases)
add_test(NAME tuned COMMAND tuned_tests)

# The same cases, with wide/'s stand-in for the AVX-512 routines linked ahead of the real ones.
if(TARGET forge_tuned_avx512)
  set(routines depthwise gemm narrow patches pool sliding winograd)
  list(TRANSFORM routines REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/runtime/tuned/\\0.cpp")
  add_executable(tuned_wide_tests wide/wide.cpp ${routines})
  target_include_directories(tuned_wide_tests BEFORE PRIVATE wide .)
  target_compile_definitions(tuned_wide_tests PRIVATE FORGE_ISA=avx512)
  set_source_files_properties(${routines} PROPERTIES COMPILE_OPTIONS -O2)

  # The other routines have no tiles. Their SSE2 code takes the name, so no real copy is linked.
  file(GLOB untiled CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/runtime/tuned/*.cpp)
  list(REMOVE_ITEM untiled ${routines})
  add_library(tuned_wide_untiled OBJECT ${untiled})
  forge_runtime_rules(tuned_wide_untiled)
  target_compile_definitions(tuned_wide_untiled PRIVATE FORGE_ISA=avx512 EIGEN_NO_IO)
  target_link_libraries(tuned_wide_untiled PRIVATE Eigen3::Eigen)

  target_link_libraries(tuned_wide_tests PRIVATE tuned_wide_untiled tuned_cases)
  add_test(NAME tuned_wide COMMAND tuned_wide_tests)
  # A processor that has AVX-512 would run a stray instruction without a word.
  add_test(NAME tuned_wide_needs_no_avx512
    COMMAND ${CMAKE_OBJDUMP} --disassemble $<TARGET_FILE:tuned_wide_tests>)
  set_tests_properties(tuned_wide_needs_no_avx512 PROPERTIES FAIL_REGULAR_EXPRESSION "%zmm")
endif()
