#pragma once

#include "runtime/kernels/common/number.h"
#include "runtime/kernels/matmul/packing.h"
#include "runtime/microkernels/gemm.h"

namespace forge::rt {

// A dense matrix times packed weights, with no epilogue, into rows that lie `stride` floats apart.
inline Gemm dense_gemm(const float* matrix, Dim depth, const float* panels, float* out,
                       Dim stride) {
  Gemm gemm{};
  gemm.matrix = matrix;
  gemm.segments = 1;
  gemm.run = depth;
  gemm.panels = panels;
  gemm.output.data = out;
  gemm.output.stride = stride;
  gemm.output.low = bottom<f32>();
  gemm.output.high = top<f32>();
  return gemm;
}

// The reference for such a product.
inline void multiply_plainly(const Gemm& gemm, Range rows, Dim columns) {
  const PackedWeights weight{gemm.panels, gemm.run};
  for (Dim row = rows.begin; row < rows.end; ++row) {
    for (Dim column = 0; column < columns; ++column) {
      float sum = 0;
      for (Dim k = 0; k < gemm.run; ++k) sum += gemm.matrix[row * gemm.run + k] * weight(k, column);
      gemm.output.data[row * gemm.output.stride + column] = sum;
    }
  }
}

}  // namespace forge::rt
