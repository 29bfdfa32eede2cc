#include "runtime/kernels/matmul/blocking.h"

#include "runtime/kernels/common/number.h"
#include "runtime/pieces.h"

namespace forge::rt {
namespace {

// A tile's rows stay in the first-level cache while it crosses a block of weights, and that block
// stays in the second level while the tiles go down the rows.
constexpr Dim kBlockK = 576;
constexpr Dim kBlockWeights = 36 * 1024;
constexpr Dim kBlockRows = 384;
// Every instruction set's widest tile goes evenly into these.
constexpr Dim kRowUnit = 12;
constexpr Dim kColumnUnit = 64;
// A thread's share comes in pieces, of which a faster thread can take some over.
constexpr Dim kMaxPieces = 4;
constexpr Dim kMinSharedRows = 48;

// The size of the fewest equal pieces, a multiple of `unit`, that are about `limit` at most.
Dim even_piece(Dim total, Dim limit, Dim unit) {
  return round_up(divide_up(total, divide_up(total, limit)), unit);
}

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
    k_size = even_piece(k_size, kBlockK, 4);
    positions = even_piece(positions, maximum<Dim>(kBlockK / gemm.kc, 1), 1);
    width = even_piece(width, kBlockWeights / (positions * k_size), kColumnUnit);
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

// Threads share out the larger operand, so that each reads all of only the smaller one. Rows are
// favoured, as each thread may still have its own from the step before.
bool shares_rows(Dim rows, Dim columns) {
  return rows >= columns / 4 || columns <= kColumnUnit;
}

void parallel_gemm(Context& c, const Gemm& gemm, Dim rows, Range columns) {
  const CpuFeatures cpu = c.cpu();
  const Dim width = columns.end - columns.begin;
  const bool by_rows = shares_rows(rows, width);
  const Dim total = by_rows ? rows : width;
  const Dim unit = by_rows ? kMaxTileRows : kPanel;
  const Dim units = divide_up(total, unit);
  const Dim threads = c.threads();
  const Dim each = minimum(total / threads / (by_rows ? kMinSharedRows : kColumnUnit), kMaxPieces);
  const Dim pieces = minimum(maximum<Dim>(each, 1) * threads, units);
  const Dim cost = dim_product(gemm.positions * gemm.kc, rows * width / maximum<Dim>(pieces, 1));
  c.parallel_for(pieces, cost, [&](Dim begin, Dim end, int worker) {
    const Range share{piece_start(units, pieces, begin) * unit,
                      minimum(piece_start(units, pieces, end) * unit, total)};
    const Range shifted{columns.begin + share.begin, columns.begin + share.end};
    blocked_gemm(cpu, gemm, by_rows ? share : Range{0, rows}, by_rows ? columns : shifted, worker);
  });
}

}  // namespace forge::rt
