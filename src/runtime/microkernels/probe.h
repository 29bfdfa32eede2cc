// Builds compile this with the flags of an instruction set that older compilers lack, and leave out
// that set's copies if they fail. It is the whole of a unit, so it has no guard.

#if defined(FORGE_ISA_avx512_vnni)

#include <immintrin.h>

inline void probe(__m512i* sums, const __m512i* bytes) {
  *sums = _mm512_dpbusd_epi32(*sums, bytes[0], bytes[1]);
}

#elif defined(FORGE_ISA_dotprod) || defined(FORGE_ISA_i8mm)

#include <arm_neon.h>

inline void probe(int32x4_t* sums, const int8x16_t* bytes) {
  *sums = vdotq_laneq_s32(*sums, bytes[0], bytes[1], 1);
#ifdef FORGE_ISA_i8mm
  *sums = vmmlaq_s32(*sums, bytes[0], bytes[1]);
#endif
}

#elif defined(FORGE_ISA_fp16)

#include <arm_neon.h>

inline void probe(float16x8_t* sums, const float16x8_t* halves) {
  *sums = vfmaq_laneq_f16(*sums, halves[0], halves[1], 7);
  __asm__ volatile("" : : : "memory");  // the overflow flag is read in assembly
}

#else

inline void probe() {}

#endif

// Makes the compiler generate the code, and the assembler take it.
auto probe_address = &probe;  // NOLINT(misc-definitions-in-headers)
