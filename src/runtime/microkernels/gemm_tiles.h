#pragma once

#include "runtime/microkernels/accumulators.h"
#include "runtime/microkernels/paired_steps.h"

// The register tiles of every convolution and matmul.
//
// A tile keeps Rows x Vectors accumulators in registers while it walks all of a block's K. At an
// edge of the output it works in a buffer instead, unless a mask on its last packet is enough.
namespace forge::rt::FORGE_ISA {

// AVX-512 6x64, AVX2 and AArch64 6x16, SSE2 and ARMv7 4x8, and 4x2 without packets.
constexpr int kRows = kRegisters == 32 || kLanes == 8 ? 6 : 4;
constexpr int kGemmVectors = kRegisters == 32 ? 4 : 2;
// A GEMV, which has one row, needs this many accumulators in flight to keep the multipliers and the
// memory busy.
constexpr int kGemvVectors = kLanes == 16 ? 4 : 8;
static_assert(kRows <= kMaxTileRows);

// A block's first strips of tiles each fetch a share of the next block's weights from memory.
constexpr Dim kPrefetchingStrips = 8;

// Some strips of equal tiles. One call runs them all, as with a small K a tile takes little longer
// than a call does.
struct Tiles {
  const float* const* rows;  // the first strip's: [kernel positions, Rows]
  Dim positions;
  Dim first_k;
  Dim k_size;
  Dim strips;
  // How much further on the input lies for the next strip, and for the next tile of a strip.
  Dim strip_step;
  Dim tile_step;

  const float* panels;
  Dim panel_stride;
  // From a tile's weights to those that it prefetches, and how that grows with each strip.
  Dim ahead;
  Dim ahead_step;

  Range columns;     // it takes as many tiles as fit, and at least one
  Dim first_output;  // where the first tile lies in the output
  Dim last_lanes;    // of a tile's last packet
  Output output;     // its bounds are in order
};

// A narrow tile may keep further sums, which settle() adds to the accumulators.
template <int Rows, int Vectors>
struct TileSums : Accumulators<Rows, Vectors> {
  FORGE_INLINE void settle() {}
};

#ifdef FORGE_PAIRS_STEPS
template <int Rows>
struct TileSums<Rows, 1> : Accumulators<Rows, 1> {
  PairedSums<Rows> paired;

  FORGE_INLINE void steps(const float* const (&rows)[Rows], Dim k, const float* weights, Dim) {
    FORGE_UNROLL
    for (int i = 0; i < kSteps; i += 2) paired.two_steps(rows, k + i, weights + i * kPanel);
  }
  FORGE_INLINE void settle() { paired.add_to(this->at); }
};
#elif defined(FORGE_MULTIPLIES_BY_LANE)
// One sum for each row is too few to hide the latency, so the odd steps have their own.
template <int Rows>
struct TileSums<Rows, 1> : Accumulators<Rows, 1> {
  Packet odd[Rows] = {};

  FORGE_INLINE void steps(const float* const (&rows)[Rows], Dim k, const float* weights, Dim) {
    FORGE_UNROLL
    for (int r = 0; r < Rows; ++r) {
      const Packet left = load(rows[r] + k);
      Packet& even = this->at[r][0];
      even = madd_lane<0>(load(weights), left, even);
      odd[r] = madd_lane<1>(load(weights + kPanel), left, odd[r]);
      even = madd_lane<2>(load(weights + 2 * kPanel), left, even);
      odd[r] = madd_lane<3>(load(weights + 3 * kPanel), left, odd[r]);
    }
  }
  FORGE_INLINE void settle() {
    FORGE_UNROLL
    for (int r = 0; r < Rows; ++r) this->at[r][0] = padd(this->at[r][0], odd[r]);
  }
};
#endif

template <int Rows, int Vectors>
FORGE_INLINE void accumulate(TileSums<Rows, Vectors>& sums, const Tiles& tiles, Dim first_k,
                             const float* weights, Dim ahead) {
  const Dim panel_stride = tiles.panel_stride;
  const Dim end = first_k + tiles.k_size;
  [[maybe_unused]] const float* later = weights + ahead;
  const float* const* table = tiles.rows;
  Dim positions = tiles.positions;
  do {
    const float* rows[Rows];
    FORGE_UNROLL
    for (int r = 0; r < Rows; ++r) rows[r] = *table++;
    Dim k = first_k;
    // A GEMV waits for its weights whatever it does. That of one packet pairs its steps, as the
    // tiles above it do.
    if constexpr (Rows > 1 || Vectors == 1) {
      FORGE_NO_UNROLL
      for (; k <= end - kSteps; k += kSteps, weights += kSteps * kPanel) {
        FORGE_OPAQUE(k);
        FORGE_OPAQUE(weights);
        FORGE_OPAQUE(later);
        FORGE_UNROLL
        for (int v = 0; v < Vectors; v += kPanelVectors) {
          prefetch_for_later(later + v / kPanelVectors * panel_stride);
        }
        later += kSteps * kPanel / kPrefetchingStrips;
        sums.steps(rows, k, weights, panel_stride);
      }
    }
    FORGE_NO_UNROLL
    for (; k < end; ++k, weights += kPanel) {
      FORGE_OPAQUE(k);
      FORGE_OPAQUE(weights);
      sums.step(rows, k, weights, panel_stride);
    }
  } while (--positions > 0);
  sums.settle();
}

// Most layers have no upper bound, and with a small K it takes a good part of a tile's time.
template <int Rows, int Vectors>
FORGE_INLINE void finish(Accumulators<Rows, Vectors>& sums, const Output& output, Dim at,
                         Dim last_lanes) {
  const Dim stride = output.stride;
  if (output.addend != nullptr) sums.add(output.addend + at, stride, last_lanes);
  if (output.high != kUnbounded) sums.limit(splat(output.high));
  const Packet low = splat(output.low);
  float* to = output.data + at;
  FORGE_UNROLL
  for (int r = 0; r < Rows; ++r, to += stride) {
    FORGE_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      store_masked(to + v * kLanes, at_least(sums.at[r][v], low),
                   v == Vectors - 1 ? last_lanes : kLanes);
    }
  }
}

// Gives the column after the last tile.
template <int Rows, int Vectors>
Dim run_tiles(const Tiles& tiles) {
  constexpr Dim kWidth = Vectors * kLanes;
  const Output& output = tiles.output;
  Dim ahead = tiles.ahead;
  Dim strip_k = tiles.first_k;
  Dim strip_at = tiles.first_output;
  for (Dim strips = tiles.strips;;) {
    Dim first_k = strip_k;
    Dim at = strip_at;
    Dim column = tiles.columns.begin;
    do {
      if (Rows > 1 && output.addend != nullptr) {
        const float* addend = output.addend + at;
        FORGE_UNROLL
        for (int r = 0; r < Rows; ++r, addend += output.stride) prefetch(addend);
      }
      TileSums<Rows, Vectors> sums;
      sums.start(output.bias, column);
      accumulate(sums, tiles, first_k, column_of(tiles.panels, tiles.panel_stride, column), ahead);
      finish(sums, output, at, tiles.last_lanes);
      if constexpr (Rows == 1) return column + kWidth;
      first_k += tiles.tile_step;
      at += kWidth;
      column += kWidth;
    } while (column + kWidth <= tiles.columns.end);
    if (--strips == 0) return column;
    ahead += tiles.ahead_step;
    strip_k += tiles.strip_step;
    strip_at += Rows * output.stride;
  }
}

struct TileShape {
  Dim (*run)(const Tiles&);
  int height;
  Dim width;
};

// A tile may start before the columns that it is for, as a group can start anywhere in a panel.
FORGE_INLINE Dim tile_start(Dim column, Dim width) {
  return column & -min(width, kPanel);
}

// The widest tile at the start of `columns` that wastes less than the narrowest one at either end.
template <int Rows, int Vectors, int MinVectors>
FORGE_INLINE TileShape choose_tile(Range columns) {
  constexpr Dim kWidth = Vectors * kLanes;
  const Dim start = tile_start(columns.begin, kWidth);
  if constexpr (kLanes == kPanel && Vectors > 1) {
    // Five packets are better cut into three and two, as a tile of one is slow.
    const Dim packets = (columns.end - start + kLanes - 1) / kLanes;
    if (packets < Vectors || (Vectors == kGemmVectors && packets == Vectors + 1)) {
      return choose_tile<Rows, Vectors - 1, MinVectors>(columns);
    }
  } else if constexpr (Vectors > MinVectors) {
    constexpr Dim kMinWidth = MinVectors * kLanes;
    if (columns.begin >= start + kMinWidth || columns.end <= start + kWidth - kMinWidth) {
      return choose_tile<Rows, Vectors / 2, MinVectors>(columns);
    }
  }
  return {run_tiles<Rows, Vectors>, Rows, kWidth};
}

// Runs one tile of each strip, of which only the first `rows` rows and the columns in `wanted`
// exist. Those count from the tile's first.
FORGE_INLINE void run_edge_tiles(const TileShape& shape, Tiles& tiles, int rows, Range wanted) {
  constexpr Dim kStride = (kGemvVectors > kGemmVectors ? kGemvVectors : kGemmVectors) * kLanes;
  // The last packet that is read may end past the tile.
  alignas(64) float buffer[kRows * kStride + kLanes];
  const Output output = tiles.output;
  const Dim first_k = tiles.first_k;
  const Dim strips = tiles.strips;
  Dim at = tiles.first_output;
  tiles.output = {buffer, kStride, output.bias, nullptr, -kUnbounded, kUnbounded};
  tiles.first_output = 0;
  tiles.last_lanes = kLanes;
  tiles.columns.end = 0;
  tiles.strips = 1;
  for (Dim strip = 0; strip < strips; ++strip, tiles.first_k += tiles.strip_step) {
    shape.run(tiles);
    for (int r = 0; r < rows; ++r, at += output.stride) {
      FORGE_NO_UNROLL
      for (Dim i = wanted.begin; i < wanted.end; i += kLanes) {
        const Dim lanes = min(wanted.end - i, kLanes);
        Packet sum = load(buffer + r * kStride + i);
        if (output.addend != nullptr) sum = padd(sum, load_part(output.addend + at + i, lanes));
        store_part(output.data + at + i, clamp(sum, splat(output.low), splat(output.high)), lanes);
      }
    }
  }
  tiles.output = output;
  tiles.first_k = first_k;
  tiles.strips = strips;
}

// Runs tiles of one shape from the start of `columns`, for the strips from `row` on, each of which
// has `rows` rows. Gives the first column that is still to do.
FORGE_INLINE Dim run_shape(const TileShape& shape, Tiles& tiles, Dim row, int rows, Range columns) {
  const Dim start = tile_start(columns.begin, shape.width);
  const Dim end = min(start + shape.width, columns.end);
  tiles.columns = {start, columns.end};
  tiles.first_output = row * tiles.output.stride + start;
  tiles.last_lanes = kLanes - (start + shape.width - end);
  if (rows == shape.height && start == columns.begin &&
      (kMasksAreFree || tiles.last_lanes == kLanes)) {
    return min(shape.run(tiles), columns.end);
  }
  run_edge_tiles(shape, tiles, rows, {columns.begin - start, end - start});
  return end;
}

}  // namespace forge::rt::FORGE_ISA
