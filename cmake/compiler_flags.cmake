# The flags that Microsoft's compiler spells otherwise than GCC and Clang do.
if(MSVC)
  # For the bundled libraries too. The program then needs no C++ library beside it.
  set(CMAKE_MSVC_RUNTIME_LIBRARY "MultiThreaded$<$<CONFIG:Debug>:Debug>")
  add_compile_definitions(NOMINMAX _CRT_SECURE_NO_WARNINGS _CRT_NONSTDC_NO_WARNINGS)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:/utf-8;/bigobj>")
  if(CMAKE_GENERATOR MATCHES "Visual Studio")
    # Or MSBuild compiles one file at a time.
    add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,MSVC>:/MP> $<$<COMPILE_LANG_AND_ID:C,MSVC>:/MP>)
  endif()
  # As much as on the other systems, where Windows would give 1 MB.
  add_link_options(/STACK:8388608)

  # The old preprocessor cannot count a macro's arguments.
  set(flags_for_forge /W2 /permissive- $<$<CXX_COMPILER_ID:MSVC>:/Zc:preprocessor>
    $<IF:$<CXX_COMPILER_ID:MSVC>,/fp:precise,/clang:-ffp-contract=off>
    $<$<BOOL:${FORGE_WERROR}>:/WX>)
  set(flags_for_runtime "")
  set(flags_for_avx2 /arch:AVX2)
  set(flags_for_avx512 /arch:AVX512)
  set(flags_for_avx512_vnni /arch:AVX512)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang") # cl takes any intrinsic without a flag
    list(APPEND flags_for_avx512_vnni /clang:-mavx512vnni)
    set(flags_for_fp16 /clang:-march=armv8.2-a+fp16)
    set(flags_for_dotprod /clang:-march=armv8.2-a+dotprod)
    set(flags_for_i8mm /clang:-march=armv8.2-a+dotprod+i8mm)
  endif()
  set(flags_optimised_not /Od)
  set(flags_optimised_lightly /O1)
else()
  # Fused multiply-adds would make folded constants depend on the host.
  set(flags_for_forge -Wall -Wextra -Wshadow -ffp-contract=off $<$<BOOL:${FORGE_WERROR}>:-Werror>)
  set(flags_for_runtime -fno-exceptions -fno-rtti -fno-math-errno)
  set(flags_for_avx2 -mavx2 -mfma)
  set(flags_for_avx512 -mavx512f -mavx512dq -mavx512vl -mavx512bw -mfma)
  # GCC 12 warns of the deliberately undefined vectors in its own AVX-512 header.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    list(APPEND flags_for_avx512 -Wno-maybe-uninitialized)
  endif()
  list(APPEND flags_for_avx512 -Wno-uninitialized)
  set(flags_for_avx512_vnni ${flags_for_avx512} -mavx512vnni)
  set(flags_for_fp16 -march=armv8.2-a+fp16)
  set(flags_for_dotprod -march=armv8.2-a+dotprod)
  set(flags_for_i8mm -march=armv8.2-a+dotprod+i8mm)
  set(flags_optimised_not -O0)
  set(flags_optimised_lightly -O1)
endif()
