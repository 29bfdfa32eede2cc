#pragma once

#include "runtime/kernels/integer/blocked_qgemm.h"
#include "runtime/microkernels/integer/float64_scaling.h"

// An integer GEMM whose left matrix is a tensor as it lies.
namespace forge::rt {

// For one thread.
inline Dim dense_qgemm_bytes(Dim rows, Dim k, Dim columns) {
  ScratchLayout memory;
  [[maybe_unused]] const BlockedQGemm measured(rows, k, columns, memory);
  return memory.bytes();
}

// Each thread has dense_qgemm_bytes() of `scratch`.
inline void parallel_dense_qgemm(Context& c, const PackedLayer& layer, const int8_t* matrix,
                                 Dim rows, Dim k, char* scratch) {
  const Dim columns = layer.output.stride;
  // A small layer would take longer to share out and cut into blocks than to compute.
  constexpr Dim kMinSharedWeights = 128 * 1024;
  if (rows < kMinGemmRows && (c.threads() == 1 || k * columns < kMinSharedWeights)) {
    return run_gemv(layer, matrix, k, {0, rows}, {0, columns}, scratch);
  }
  const Dim thread_bytes = dense_qgemm_bytes(rows, k, columns);
  share_qgemm(c, rows, k, columns, [&](Range some_rows, Range some_columns, int worker) {
    ScratchLayout memory(scratch + worker * thread_bytes);
    BlockedQGemm(rows, k, columns, memory).run_dense(layer, matrix, some_rows, some_columns);
  });
}

// The scales are filled up to whole panels.
inline void round_in_float64(const double* scales, PackedLayer& layer) {
  layer.output.scaling = nullptr;
  layer.output.settings = scales;
  layer.output.finish = microkernel::finish_in_float64(layer.cpu);
}

}  // namespace forge::rt
