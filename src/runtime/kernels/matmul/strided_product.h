#pragma once

#include <type_traits>

#include "runtime/microkernels/numeric/product.h"

namespace forge::rt {

// The reference, whose results are the same on every host.
template <typename T>
void product_by_loops(const Product<T>& p) {
  for (Dim row = 0; row < p.rows; ++row) {
    T* out = p.out + row * p.out_stride;
    for (Dim n = 0; p.into == Into::replace && n < p.columns; ++n) out[n] = 0;
    for (Dim k = 0; k < p.depth; ++k) {
      const T a = p.a.data[row * p.a.row_step + k * p.a.column_step];
      const T factor = p.into == Into::subtract ? T{0} - a : a;
      const T* b = p.b.data + k * p.b.row_step;
      for (Dim n = 0; n < p.columns; ++n) out[n] += factor * b[n * p.b.column_step];
    }
  }
}

// On the calling thread. Sizes may be zero. T is a real type, or an unsigned one of 32 or 64 bits.
template <typename T>
void compute_product(CpuFeatures cpu, const Product<T>& p) {
  constexpr Dim kMaxTinySize = 32;
  const Dim outputs = p.rows * p.columns;
  if (outputs == 0) return;
  const bool is_tiny =
      outputs <= kMaxTinySize && p.depth <= kMaxTinySize && outputs * p.depth <= kMaxTinySize;
  if (is_reference(cpu) || is_tiny || p.depth == 0) return product_by_loops(p);
  if constexpr (std::is_same_v<T, float>) {
    microkernel::product_of_floats(cpu)(p);
  } else if constexpr (std::is_same_v<T, double>) {
    microkernel::product_of_doubles(cpu)(p);
  } else if constexpr (std::is_same_v<T, uint32_t>) {
    microkernel::product_of_words(cpu)(p);
  } else {
    microkernel::product_of_long_words(cpu)(p);
  }
}

}  // namespace forge::rt
