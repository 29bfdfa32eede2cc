#pragma once

#include <cstring>

#include "runtime/shape.h"

// For microkernels that leave vectorising to the compiler. Their loops have a fixed length, and
// write to a local array, which no input can overlap.

// Before the loops around those, which Clang would otherwise copy many times over.
#ifdef __clang__
#define FORGE_OUTER_LOOP _Pragma("clang loop vectorize(disable) unroll(disable)")
#else
#define FORGE_OUTER_LOOP
#endif

namespace forge::rt::FORGE_ISA {

template <int kWidth>
struct FixedWidth {
  static constexpr int kValue = kWidth;
};

// Calls block(first, FixedWidth) to cover [0, count), with the first width that fits. The last
// block may overlap the one before it. The last width must be 1.
template <int kWidth, int... kNarrower, typename Block>
inline void for_each_fixed_block(Dim count, const Block& block) {
  if constexpr (sizeof...(kNarrower) > 0) {
    if (count < kWidth) return for_each_fixed_block<kNarrower...>(count, block);
  }
  FORGE_OUTER_LOOP
  for (Dim next = 0; next < count; next += kWidth) {
    block(next < count - kWidth ? next : count - kWidth, FixedWidth<kWidth>());
  }
}

template <typename T, int kWidth>
inline void store_block(const T (&results)[kWidth], T* out) {
  for (int i = 0; i < kWidth; ++i) out[i] = results[i];
}

// Sets out[i] to element(i), which must not read `out`.
template <int... kWidths, typename T, typename Element>
inline void fill_in_fixed_blocks(T* out, Dim count, const Element& element) {
  for_each_fixed_block<kWidths...>(count, [&](Dim first, auto width) {
    constexpr int kWidth = decltype(width)::kValue;
    T results[kWidth];
    for (int i = 0; i < kWidth; ++i) results[i] = element(first + i);
    store_block(results, out + first);
  });
}

// Both give `limit` for a NaN.
template <typename T>
inline T at_least(T x, T limit) {
  return x > limit ? x : limit;
}
template <typename T>
inline T at_most(T x, T limit) {
  return x < limit ? x : limit;
}

}  // namespace forge::rt::FORGE_ISA
