// The GEMM and GEMV microkernel: the register tiles of every convolution and matmul.
//
// A tile keeps Rows x Vectors accumulators in registers while it walks all of a block's K. At an
// edge of the output it works in a buffer instead, unless a mask on its last packet is enough.
#include "runtime/microkernels/gemm.h"

#include "runtime/microkernels/accumulators.h"

namespace forge::rt::FORGE_ISA {
namespace {

// AVX-512 6x64, AVX2 and AArch64 6x16, SSE2 and ARMv7 4x8, and 4x2 without packets.
constexpr int kRows = kRegisters == 32 || kLanes == 8 ? 6 : 4;
constexpr int kGemmVectors = kRegisters == 32 ? 4 : 2;
// Tiles of 6 and 4 rows cover any count with at most one row wasted.
constexpr int kShortRows = 4;
// A GEMV, which has one row, needs this many accumulators in flight to keep the multipliers and the
// memory busy.
constexpr int kGemvVectors = kLanes == 16 ? 4 : 8;
// Tiles halve in width down to this.
constexpr int kMinVectors = kLanes > 4 ? 1 : 2;
static_assert(kRows <= kMaxTileRows);

// A block's first strips of tiles each fetch a share of the next block's weights from memory.
constexpr Dim kPrefetchingStrips = 8;

struct Weights {
  const float* now;
  const float* later;
  Dim panel_stride;
};

struct Tile {
  const float* const* rows;  // [kernel positions, Rows]
  Dim positions;
  Range k_range;
  Weights weights;
  Output output;
  Dim last_lanes;
};

template <int Rows, int Vectors>
FORGE_INLINE void accumulate_position(Accumulators<Rows, Vectors>& sums,
                                      const float* const (&rows)[Rows], Range k_range,
                                      Weights& weights) {
  Dim k = k_range.begin;
  // A GEMV waits for its weights whatever it does.
  if constexpr (Rows > 1) {
    for (; k + kSteps <= k_range.end; k += kSteps, weights.now += kSteps * kPanel) {
      FORGE_UNROLL
      for (int v = 0; v < Vectors; v += kPanelVectors) {
        prefetch_for_later(weights.later + v / kPanelVectors * weights.panel_stride);
      }
      weights.later += kSteps * kPanel / kPrefetchingStrips;
      sums.steps(rows, k, weights.now, weights.panel_stride);
    }
  }
  for (; k < k_range.end; ++k, weights.now += kPanel) {
    sums.step(rows, k, weights.now, weights.panel_stride);
  }
}

template <int Rows, int Vectors>
FORGE_INLINE void finish(Accumulators<Rows, Vectors>& sums, const Output& output, Dim last_lanes) {
  const Dim stride = output.stride;
  if (output.addend != nullptr) sums.add(output.addend, stride, last_lanes);
  const Packet low = splat(output.low);
  const Packet high = splat(output.high);
  float* to = output.data;
  FORGE_UNROLL
  for (int r = 0; r < Rows; ++r, to += stride) {
    FORGE_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      store_masked(to + v * kLanes, clamp(sums.at[r][v], low, high),
                   v == Vectors - 1 ? last_lanes : kLanes);
    }
  }
}

template <int Rows, int Vectors>
void run_tile(const Tile& tile) {
  Accumulators<Rows, Vectors> sums;
  sums.start(tile.output.bias);
  FORGE_UNROLL
  for (int r = 0; r < Rows; ++r) {
    if (tile.output.addend != nullptr) prefetch(tile.output.addend + r * tile.output.stride);
  }
  Weights weights = tile.weights;
  const float* const* table = tile.rows;
  for (Dim left = tile.positions; left > 0; --left, table += Rows) {
    const float* rows[Rows];
    FORGE_UNROLL
    for (int r = 0; r < Rows; ++r) rows[r] = table[r];
    accumulate_position(sums, rows, tile.k_range, weights);
  }
  finish(sums, tile.output, tile.last_lanes);
}

struct TileChoice {
  void (*run)(const Tile&);
  Range columns;
};

// The widest tile at the start of `columns` that stays inside the panels and is not half wasted.
// It may start earlier, because a group of a convolution can start anywhere in a panel.
template <int Rows, int Vectors>
FORGE_INLINE TileChoice choose_tile(Range columns) {
  constexpr Dim kWidth = Vectors * kLanes;
  const Dim start = columns.begin & -min(kWidth, kPanel);
  if constexpr (kLanes == kPanel && Vectors > 1) {
    // Five packets are better cut into three and two, as a tile of one is slow.
    const Dim packets = (columns.end - start + kLanes - 1) / kLanes;
    if (packets < Vectors || (Vectors == kGemmVectors && packets == Vectors + 1)) {
      return choose_tile<Rows, Vectors - 1>(columns);
    }
  } else if constexpr (Vectors > kMinVectors) {
    const Dim half_start = columns.begin & -min(kWidth / 2, kPanel);
    if (columns.end <= half_start + kWidth / 2 || columns.end <= start + kWidth - kPanel) {
      return choose_tile<Rows, Vectors / 2>(columns);
    }
  }
  return {run_tile<Rows, Vectors>, {start, start + kWidth}};
}

FORGE_NO_INLINE void copy_rows(const float* from, Dim from_stride, float* to, Dim to_stride,
                               int rows, Dim columns) {
  for (int r = 0; r < rows; ++r, from += from_stride, to += to_stride) {
    for (Dim i = 0; i < columns; i += kLanes) {
      const Dim count = min(columns - i, kLanes);
      store_part(to + i, load_part(from + i, count), count);
    }
  }
}

// Runs a tile of which only the first `rows` rows and the columns in `wanted` exist.
void run_edge_tile(const TileChoice& choice, Tile tile, int rows, Range wanted) {
  constexpr Dim kStride = (kGemvVectors > kGemmVectors ? kGemvVectors : kGemmVectors) * kLanes;
  alignas(64) float buffer[kRows * kStride];
  const Output output = tile.output;
  const Dim columns = wanted.end - wanted.begin;
  float* inside = buffer + wanted.begin;
  tile.last_lanes = kLanes;
  tile.output.data = buffer;
  tile.output.stride = kStride;
  if (output.addend != nullptr) {
    for (Dim i = 0; i < kRows * kStride; i += kLanes) store(buffer + i, splat(0));
    copy_rows(output.addend + wanted.begin, output.stride, inside, kStride, rows, columns);
    tile.output.addend = buffer;
  }
  choice.run(tile);
  copy_rows(inside, kStride, output.data + wanted.begin, output.stride, rows, columns);
}

// Multiplies `count` rows, in tiles that are `height` high, by all the block's columns.
void run_strip(const Gemm& gemm, const GemmBlock& block, Tile& tile, Dim row, int count,
               int height) {
  const Output& output = gemm.output;
  const float* panels =
      gemm.panels + (block.positions.begin * gemm.kc + block.k_range.begin) * kPanel;
  const Dim strip = (row - block.rows.begin) / kRows;
  const Dim share =
      tile.positions * (block.k_range.end - block.k_range.begin) * (kPanel / kPrefetchingStrips);
  const Dim ahead = strip < kPrefetchingStrips ? block.next_weights + strip * share : 0;
  for (Range rest = block.columns; rest.begin < rest.end;) {
    const TileChoice choice = height == kRows        ? choose_tile<kRows, kGemmVectors>(rest)
                              : height == kShortRows ? choose_tile<kShortRows, kGemmVectors>(rest)
                                                     : choose_tile<1, kGemvVectors>(rest);
    const Dim column = choice.columns.begin;
    const Dim at = row * output.stride + column;
    tile.weights.now = column_of(panels, tile.weights.panel_stride, column);
    tile.weights.later = tile.weights.now + ahead;
    tile.output.data = output.data + at;
    if (output.bias != nullptr) tile.output.bias = output.bias + column;
    if (output.addend != nullptr) tile.output.addend = output.addend + at;
    const Dim end = min(choice.columns.end, rest.end);
    tile.last_lanes = kLanes - (choice.columns.end - end);
    if (count == height && column == rest.begin && (kMasksAreFree || tile.last_lanes == kLanes)) {
      choice.run(tile);
    } else {
      run_edge_tile(choice, tile, count, {rest.begin - column, end - column});
    }
    rest.begin = choice.columns.end;
  }
  if (output.activator != nullptr) {
    output.activator->apply(*output.activator,
                            output.data + row * output.stride + block.columns.begin, output.stride,
                            count, block.columns.end - block.columns.begin);
  }
}

int tile_height(Dim rows) {
  if (rows == 1) return 1;
  return rows <= kShortRows || (rows > kRows && rows <= 2 * kShortRows) ? kShortRows : kRows;
}

}  // namespace

void gemm_block(const Gemm& gemm, const GemmBlock& block, int worker) {
  const float* dense_table[kRows];
  Tile tile{};
  tile.positions = block.positions.end - block.positions.begin;
  tile.weights.panel_stride = gemm.positions * gemm.kc * kPanel;
  tile.output = gemm.output;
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
    tile.rows = rows.table + block.positions.begin * height;
    tile.k_range = block.k_range;
    do {
      run_strip(gemm, block, tile, row, count, height);
      row += count;
      tile.k_range = {tile.k_range.begin + rows.step, tile.k_range.end + rows.step};
    } while (--rows.tiles > 0 && block.rows.end - row > 2 * kShortRows);
  }
}

}  // namespace forge::rt::FORGE_ISA
