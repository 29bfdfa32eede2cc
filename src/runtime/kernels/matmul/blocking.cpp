#include "runtime/kernels/matmul/blocking.h"

#include "runtime/kernels/common/number.h"
#include "runtime/pieces.h"

namespace forge::rt {
namespace {

// A tile's rows stay in the first-level cache while it crosses a block of weights, and that block
// stays in the second level while the tiles go down the rows.
constexpr Dim kBlockDepth = 576;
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
void multiply_depth(Isa isa, const Gemm& whole, GemmBlock& block, Dim segments, Dim depth,
                    int worker) {
  Gemm part = whole;
  block.segments.end = 0;
  do {
    block.segments = {block.segments.end, smaller(block.segments.end + segments, whole.segments)};
    block.depth.end = 0;
    do {
      block.depth = {block.depth.end, smaller(block.depth.end + depth, whole.run)};
      const bool last = block.segments.end == whole.segments && block.depth.end == whole.run;
      part.output.low = last ? whole.output.low : bottom<f32>();
      part.output.high = last ? whole.output.high : top<f32>();
      part.output.activator = last ? whole.output.activator : nullptr;
      const Dim first = block.segments.begin * whole.run + block.depth.begin;
      const Dim end = (block.segments.end - 1) * whole.run + block.depth.end;
      const Dim next = last ? end * ((block.columns.end - block.columns.begin) / kPanel) : end;
      block.next_weights = (next - first) * kPanel;
      tuned_gemm_block(isa)(part, block, worker);
      part.output.bias = nullptr;
      part.output.addend = whole.output.data;
    } while (block.depth.end < whole.run);
  } while (block.segments.end < whole.segments);
}

}  // namespace

void multiply_blocks(Isa isa, const Gemm& gemm, Range rows, Range columns, int worker) {
  Dim segments = gemm.segments;
  Dim depth = gemm.run;
  Dim width = columns.end - columns.begin;
  Dim height = rows.end - rows.begin;
  // A single tile of rows reads each weight once, and is best left to stream them.
  if (height > kMaxTileRows && depth > 0) {
    depth = even_piece(depth, kBlockDepth, 4);
    segments = even_piece(segments, larger<Dim>(kBlockDepth / gemm.run, 1), 1);
    width = even_piece(width, kBlockWeights / (segments * depth), kColumnUnit);
    height = even_piece(height, kBlockRows, kRowUnit);
  }
  GemmBlock block{};
  for (Dim row = rows.begin; row < rows.end; row += height) {
    block.rows = {row, smaller(row + height, rows.end)};
    for (Dim column = columns.begin; column < columns.end; column += width) {
      block.columns = {column, smaller(column + width, columns.end)};
      multiply_depth(isa, gemm, block, segments, depth, worker);
    }
  }
}

// Threads share out the larger operand, so that each reads all of only the smaller one. Rows are
// favoured, as each thread may still have its own from the step before.
bool shares_rows(Dim rows, Dim columns) {
  return rows >= columns / 4 || columns <= kColumnUnit;
}

void multiply_in_parallel(Context& c, const Gemm& gemm, Dim rows, Range columns) {
  const Isa isa = c.isa();
  const Dim width = columns.end - columns.begin;
  const bool by_rows = shares_rows(rows, width);
  const Dim total = by_rows ? rows : width;
  const Dim unit = by_rows ? kMaxTileRows : kPanel;
  const Dim units = divide_up(total, unit);
  const Dim threads = c.threads();
  const Dim each = smaller(total / threads / (by_rows ? kMinSharedRows : kColumnUnit), kMaxPieces);
  const Dim pieces = smaller(larger<Dim>(each, 1) * threads, units);
  const Dim cost = dim_product(gemm.segments * gemm.run, rows * width / larger<Dim>(pieces, 1));
  c.parallel_for(pieces, cost, [&](Dim begin, Dim end, int worker) {
    const Range share{piece_start(units, pieces, begin) * unit,
                      smaller(piece_start(units, pieces, end) * unit, total)};
    const Range shifted{columns.begin + share.begin, columns.begin + share.end};
    multiply_blocks(isa, gemm, by_rows ? share : Range{0, rows}, by_rows ? columns : shifted,
                    worker);
  });
}

}  // namespace forge::rt
