#pragma once

#include "runtime/kernels/common/number.h"
#include "runtime/kernels/matmul/packing.h"
#include "runtime/microkernels/gemm.h"

namespace forge::rt {

// A dense matrix times packed weights, with no epilogue, into rows that lie `stride` floats apart.
inline Gemm dense_gemm(const float* matrix, Dim k_size, const float* panels, float* out,
                       Dim stride) {
  Gemm gemm{};
  gemm.matrix = matrix;
  gemm.positions = 1;
  gemm.kc = k_size;
  gemm.panels = panels;
  gemm.output.data = out;
  gemm.output.stride = stride;
  gemm.output.low = min_value<f32>();
  gemm.output.high = max_value<f32>();
  return gemm;
}

// The reference for such a GEMM.
inline void reference_gemm(const Gemm& gemm, Range rows, Dim n_size) {
  const PackedWeights weight{gemm.panels, gemm.kc};
  for (Dim row = rows.begin; row < rows.end; ++row) {
    for (Dim column = 0; column < n_size; ++column) {
      float sum = 0;
      for (Dim k = 0; k < gemm.kc; ++k) sum += gemm.matrix[row * gemm.kc + k] * weight(k, column);
      gemm.output.data[row * gemm.output.stride + column] = sum;
    }
  }
}

}  // namespace forge::rt
