#pragma once

#include "runtime/kernels/integer/blocked_qgemm.h"
#include "runtime/microkernels/integer/float64_scaling.h"
#include "runtime/microkernels/integer/qgemm_sums.h"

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

inline void finish_less_zero_points(const QOutput& output, const TileSums& tile) {
  const auto& settings = *static_cast<const RowZeroPoints*>(output.settings);
  const int32_t* column_sums = settings.column_sums + tile.column;
  for (Dim row = 0; row < tile.rows; ++row) {
    const auto zero_point =
        static_cast<u32>(settings.zero_points[(tile.row + row) * settings.step]);
    const auto* sums = reinterpret_cast<const u32*>(tile.sums + row * kPanel);
    u32* to = static_cast<u32*>(output.data) + (tile.row + row) * output.stride + tile.column;
    for (Dim n = 0, columns = tile.columns; n < columns; ++n) {
      to[n] = sums[n] - zero_point * static_cast<u32>(column_sums[n]);
    }
  }
}

// For an output of int32. The settings must outlive the layer.
inline void store_accumulators(const RowZeroPoints& settings, PackedLayer& layer) {
  use_gemm<Tiles::fixed_point>(layer);
  layer.output.finish = finish_less_zero_points;
  layer.output.settings = &settings;
}

}  // namespace forge::rt
