#pragma once

#include <cstring>

#include "runtime/microkernels/panel_vectors.h"

// On x86, a tile of one packet would wait for its loads, as each serves one multiply-add, and for
// its few sums. So it takes two steps along K at once: one load fills a packet with a pair of
// inputs, which multiplies both halves of two interleaved rows of weights.
namespace forge::rt::FORGE_ISA {

#ifdef EIGEN_VECTORIZE_AVX2
#define FORGE_PAIRS_STEPS

// Neighbouring lanes belong to one column, and to an even and an odd step.
struct Pairs {
  Packet low;
  Packet high;
};

FORGE_INLINE double load_pair(const float* from) {
  double pair = 0;
  std::memcpy(&pair, from, sizeof pair);
  return pair;
}

#ifdef EIGEN_VECTORIZE_AVX512
FORGE_INLINE Packet splat_pair(const float* from) {
  return _mm512_castpd_ps(_mm512_set1_pd(load_pair(from)));
}
FORGE_INLINE Pairs interleave(Packet even, Packet odd) {
  return {_mm512_unpacklo_ps(even, odd), _mm512_unpackhi_ps(even, odd)};
}
FORGE_INLINE Packet add_pairs(Pairs x) {
  return padd(_mm512_shuffle_ps(x.low, x.high, 0x88), _mm512_shuffle_ps(x.low, x.high, 0xDD));
}
#else
FORGE_INLINE Packet splat_pair(const float* from) {
  return _mm256_castpd_ps(_mm256_set1_pd(load_pair(from)));
}
FORGE_INLINE Pairs interleave(Packet even, Packet odd) {
  return {_mm256_unpacklo_ps(even, odd), _mm256_unpackhi_ps(even, odd)};
}
FORGE_INLINE Packet add_pairs(Pairs x) {
  return _mm256_hadd_ps(x.low, x.high);
}
#endif

template <int Rows>
class PairedSums {
 public:
  FORGE_INLINE PairedSums() {
    FORGE_UNROLL
    for (int r = 0; r < Rows; ++r) sums_[r] = {splat(0), splat(0)};
  }

  FORGE_INLINE void two_steps(const float* const (&rows)[Rows], Dim k, const float* weights) {
    const Pairs right = interleave(load(weights), load(weights + kPanel));
    FORGE_UNROLL
    for (int r = 0; r < Rows; ++r) {
      const Packet left = splat_pair(rows[r] + k);
      sums_[r] = {pmadd(left, right.low, sums_[r].low), pmadd(left, right.high, sums_[r].high)};
    }
  }

  FORGE_INLINE void add_to(Packet (&sums)[Rows][1]) const {
    FORGE_UNROLL
    for (int r = 0; r < Rows; ++r) sums[r][0] = padd(sums[r][0], add_pairs(sums_[r]));
  }

 private:
  Pairs sums_[Rows];
};
#endif

}  // namespace forge::rt::FORGE_ISA
