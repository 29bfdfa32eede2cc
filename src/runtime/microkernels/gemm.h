#pragma once

#include "runtime/microkernels/dispatch.h"
#include "runtime/microkernels/panels.h"

namespace forge::rt {

// An M x K matrix times packed K x N weights. K is `positions` * `kc`: for a convolution, a row of
// the matrix is `kc` adjacent floats at each kernel position of the indirection buffer.
struct Gemm {
  const Indirection* indirection;  // null for a dense matrix, which has one position
  const float* matrix;
  Dim positions;
  Dim kc;
  const float* panels;
  Output output;
};

// A part of a GEMM that fits in the caches.
struct GemmBlock {
  Range rows;
  Range columns;
  Range positions;
  Range k_range;     // within `kc`; all of it, unless there is one position
  Dim next_weights;  // how many floats after this block's the next one's lie, to prefetch them
};

FORGE_MICROKERNEL(gemm_block, (avx512, avx2), const Gemm& gemm, const GemmBlock& block, int worker)

}  // namespace forge::rt
