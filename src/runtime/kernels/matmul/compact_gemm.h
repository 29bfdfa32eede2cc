#pragma once

#include "runtime/kernels/matmul/compact_matrix.h"
#include "runtime/microkernels/gemm.h"

// The GEMMs of blocking.h, with compact weights in place of Gemm::panels. The columns start where a
// panel does.
namespace forge::rt {

// Checks input 2, if there is one.
Status require_packed_bias(Context& c, Dim n_size);

// Up to so many rows of a dense matrix are multiplied in registers, and need no scratch memory.
constexpr Dim kMaxGemvRows = 8;

// The scratch memory that each worker needs for any more.
Dim compact_gemm_floats(Dim k_size);

// On the calling thread. `scratch` is that of worker 0, which the others' follow.
void compact_gemm(CpuFeatures cpu, const Gemm& gemm, const CompactMatrix& weights, Range rows,
                  Range columns, int worker, float* scratch);

// On as many threads as it is worth.
void parallel_compact_gemm(Context& c, const Gemm& gemm, const CompactMatrix& weights, Dim rows,
                           Range columns, float* scratch);

// The reference for a dense matrix, without the epilogue. It needs K floats of scratch memory.
void reference_compact_gemm(const Gemm& gemm, const CompactMatrix& weights, Range rows, Dim n_size,
                            float* scratch);

}  // namespace forge::rt
