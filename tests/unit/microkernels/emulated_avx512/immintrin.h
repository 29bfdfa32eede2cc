#pragma once

// In place of the compiler's header: SIMDe's AVX-512, which runs on any processor.
#define SIMDE_ENABLE_NATIVE_ALIASES
#define SIMDE_NO_NATIVE
#include <simde/x86/avx512.h>

// SIMDe 0.7.4 gives this alias the wrong parameters, and lacks the three below. Each of those is
// its AVX2 form on both halves.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
#undef _mm512_madd_epi16
#define _mm512_madd_epi16 simde_mm512_madd_epi16
#undef _mm512_srav_epi32
#undef _mm512_srai_epi32
#undef _mm512_cvtepu8_epi16
inline simde__m512i joined(simde__m256i low, simde__m256i high) {
  return simde_mm512_inserti64x4(simde_mm512_castsi256_si512(low), high, 1);
}
inline simde__m512i _mm512_srav_epi32(simde__m512i x, simde__m512i counts) {
  return joined(simde_mm256_srav_epi32(simde_mm512_extracti64x4_epi64(x, 0),
                                       simde_mm512_extracti64x4_epi64(counts, 0)),
                simde_mm256_srav_epi32(simde_mm512_extracti64x4_epi64(x, 1),
                                       simde_mm512_extracti64x4_epi64(counts, 1)));
}
inline simde__m512i _mm512_srai_epi32(simde__m512i x, int count) {
  return _mm512_srav_epi32(x, simde_mm512_set1_epi32(count));
}
inline simde__m512i _mm512_cvtepu8_epi16(simde__m256i x) {
  return joined(simde_mm256_cvtepu8_epi16(simde_mm256_extracti128_si256(x, 0)),
                simde_mm256_cvtepu8_epi16(simde_mm256_extracti128_si256(x, 1)));
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
