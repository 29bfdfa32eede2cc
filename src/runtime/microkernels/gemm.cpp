// The GEMM and GEMV microkernel, which covers a block with tiles.
#include "runtime/microkernels/gemm.h"

#include "runtime/microkernels/gemm_tiles.h"
#include "runtime/platform/cold.h"

namespace forge::rt::FORGE_ISA {
namespace {

// Tiles of 6 and 4 rows cover any count with at most one row wasted.
constexpr int kShortRows = 4;
// Tiles halve in width down to this. The rarer heights stop at a panel to save code, but not where
// a tile of one packet adds in another order: equal rows must give equal sums.
constexpr int kMinVectors = kLanes > 4 ? 1 : 2;
constexpr int kMinRareVectors = kLanes > 4 ? 1 : kPanelVectors;
// The inputs and outputs of strips that run together stay in the first-level cache. This is their
// limit in floats, for one row of each strip.
constexpr Dim kStripFloats = 768;

int tile_height(Dim rows) {
  if (rows == 1) return 1;
  return rows <= kShortRows || (rows > kRows && rows <= 2 * kShortRows) ? kShortRows : kRows;
}

// How many strips of the greatest height leave the last rows to tile_height().
Dim tall_strips(Dim rows) {
  return (rows - 2 * kShortRows - 1 + kRows) / kRows;
}

// Multiplies strips of `count` rows, in tiles that are `height` high, by all those columns.
void run_strips(Tiles& tiles, Dim row, int count, int height, Range columns) {
  for (Range rest = columns; rest.begin < rest.end;) {
    const TileShape shape = height == kRows ? choose_tile<kRows, kGemmVectors, kMinVectors>(rest)
                            : height == kShortRows
                                ? choose_tile<kShortRows, kGemmVectors, kMinRareVectors>(rest)
                                : choose_tile<1, kGemvVectors, kMinRareVectors>(rest);
    Range some = rest;
    // The last five packets are left to choose_tile().
    if (kLanes == kPanel && rest.end - rest.begin > 2 * shape.width &&
        (rest.end - rest.begin - 1) % (kGemmVectors * kLanes) < kLanes) {
      some.end -= shape.width;
    }
    rest.begin = run_shape(shape, tiles, row, count, some);
  }
  const Output& output = tiles.output;
  if (output.activator != nullptr) {
    output.activator->apply(*output.activator, output.data + row * output.stride + columns.begin,
                            output.stride, tiles.strips * count, columns.end - columns.begin);
  }
}

}  // namespace

FORGE_COMPACT void gemm_block(const Gemm& gemm, const GemmBlock& block, int worker) {
  const float* dense_table[kRows];
  Tiles tiles;
  tiles.positions = block.positions.end - block.positions.begin;
  tiles.k_size = block.k_range.end - block.k_range.begin;
  tiles.tile_step = 0;
  tiles.panels = gemm.panels + (block.positions.begin * gemm.kc + block.k_range.begin) * kPanel;
  tiles.panel_stride = gemm.positions * gemm.kc * kPanel;
  tiles.output = gemm.output;
  const Dim block_k = tiles.positions * tiles.k_size;
  const Dim max_strips = kStripFloats / (block_k + block.columns.end - block.columns.begin + 1);
  Dim strip = 0;
  for (Dim row = block.rows.begin; row < block.rows.end;) {
    const int height = tile_height(block.rows.end - row);
    const auto count = static_cast<int>(min(height, block.rows.end - row));
    TilePointers rows{dense_table, kMaxDim, height * gemm.kc};
    if (gemm.indirection != nullptr) {
      rows = gemm.indirection->locate(*gemm.indirection, worker, row, count, height);
    } else {
      for (int r = 0; r < kRows; ++r) {
        dense_table[r] = gemm.matrix + (row + min(r, count - 1)) * gemm.kc;
      }
    }
    tiles.rows = rows.table + block.positions.begin * height;
    tiles.first_k = block.k_range.begin;
    tiles.strip_step = rows.step;
    Dim left = min(rows.tiles, tall_strips(block.rows.end - row));
    do {
      const Dim strips = min(left, max_strips);
      tiles.strips = strips > 1 ? strips : 1;
      const bool prefetches = strip < kPrefetchingStrips;
      tiles.ahead_step = prefetches ? block_k * (kPanel / kPrefetchingStrips) : 0;
      tiles.ahead = prefetches ? block.next_weights + strip * tiles.ahead_step : 0;
      run_strips(tiles, row, count, height, block.columns);
      row += tiles.strips * count;
      strip += tiles.strips;
      left -= tiles.strips;
      tiles.first_k += tiles.strips * rows.step;
    } while (left > 0);
  }
}

}  // namespace forge::rt::FORGE_ISA
