#include "runtime/kernels/matmul/blocking.h"

#include "runtime/kernels/common/number.h"
#include "runtime/kernels/matmul/sharing.h"
#include "runtime/pieces.h"

namespace forge::rt {
namespace {

constexpr Dim kBlockRows = 384;
// Every instruction set's widest tile goes evenly into this.
constexpr Dim kRowUnit = 12;

// Blocks after the first add to the output, and only the last one clamps and activates it.
void gemm_over_k(CpuFeatures cpu, const Gemm& whole, GemmBlock& block, Dim positions, Dim k_size,
                 int worker) {
  Gemm part = whole;
  block.positions.end = 0;
  do {
    block.positions = {block.positions.end,
                       minimum(block.positions.end + positions, whole.positions)};
    block.k_range.end = 0;
    do {
      block.k_range = {block.k_range.end, minimum(block.k_range.end + k_size, whole.kc)};
      const bool last = block.positions.end == whole.positions && block.k_range.end == whole.kc;
      part.output.low = last ? whole.output.low : min_value<f32>();
      part.output.high = last ? whole.output.high : max_value<f32>();
      part.output.activator = last ? whole.output.activator : nullptr;
      const Dim first = block.positions.begin * whole.kc + block.k_range.begin;
      const Dim end = (block.positions.end - 1) * whole.kc + block.k_range.end;
      const Dim next = last ? end * ((block.columns.end - block.columns.begin) / kPanel) : end;
      block.next_weights = (next - first) * kPanel;
      microkernel::gemm_block(cpu)(part, block, worker);
      part.output.bias = nullptr;
      part.output.addend = whole.output.data;
    } while (block.k_range.end < whole.kc);
  } while (block.positions.end < whole.positions);
}

}  // namespace

void blocked_gemm(CpuFeatures cpu, const Gemm& gemm, Range rows, Range columns, int worker) {
  Dim positions = gemm.positions;
  Dim k_size = gemm.kc;
  Dim width = columns.end - columns.begin;
  Dim height = rows.end - rows.begin;
  // A single tile of rows reads each weight once, and is best left to stream them.
  if (height > kMaxTileRows && k_size > 0) {
    // Cores with AVX-512 have larger caches.
    const bool is_roomy = has_all(cpu, CpuFeatures::avx512);
    const Dim max_k = is_roomy ? kBlockK / 3 * 4 : kBlockK;
    const Dim max_weights = is_roomy ? kBlockWeights / 3 * 4 : kBlockWeights;
    k_size = even_piece(k_size, max_k, 4);
    positions = even_piece(positions, maximum<Dim>(max_k / gemm.kc, 1), 1);
    width = even_piece(width, max_weights / (positions * k_size), kColumnUnit);
    height = even_piece(height, kBlockRows, kRowUnit);
  }
  GemmBlock block{};
  for (Dim row = rows.begin; row < rows.end; row += height) {
    block.rows = {row, minimum(row + height, rows.end)};
    for (Dim column = columns.begin; column < columns.end; column += width) {
      block.columns = {column, minimum(column + width, columns.end)};
      gemm_over_k(cpu, gemm, block, positions, k_size, worker);
    }
  }
}

void parallel_gemm(Context& c, const Gemm& gemm, Dim rows, Range columns) {
  const CpuFeatures cpu = c.cpu();
  share_gemm(c, rows, columns, gemm.positions * gemm.kc, kMaxTileRows,
             [&](Range some_rows, Range some_columns, int worker) {
               blocked_gemm(cpu, gemm, some_rows, some_columns, worker);
             });
}

}  // namespace forge::rt
