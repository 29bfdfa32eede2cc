#pragma once

// What microkernels ask of the compiler.
//
// FORGE_UNROLL goes before a loop over registers, which must leave no array behind, and
// FORGE_NO_UNROLL before one that is not worth more code.
//
// FORGE_OPAQUE hides how a loop's counter or pointer moves. Clang would otherwise derive a new one
// for each address, which for a short loop takes longer than it saves.
#ifdef __GNUC__
#define FORGE_OPAQUE(variable) __asm__("" : "+r"(variable))
#define FORGE_INLINE __attribute__((always_inline)) inline
#define FORGE_NO_INLINE __attribute__((noinline))
#define FORGE_UNROLL _Pragma("GCC unroll 32")
#define FORGE_NO_UNROLL _Pragma("GCC unroll 1")
#else
#define FORGE_OPAQUE(variable)
#define FORGE_INLINE __forceinline
#define FORGE_NO_INLINE __declspec(noinline)
#define FORGE_UNROLL
#define FORGE_NO_UNROLL
#endif
