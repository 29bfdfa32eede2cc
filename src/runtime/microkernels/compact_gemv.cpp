// With few rows, a product takes as long as reading its weights does. So a tile scales its sums
// only at the end of each group, and meanwhile prefetches the next tile's weights from first to
// last: memory serves one long stream about twice as fast as the short ones of several panels.
#include "runtime/microkernels/compact_gemv.h"

#include "runtime/microkernels/widening.h"

namespace forge::rt::FORGE_ISA {
namespace {

// The tile for one row is as wide as keeps the multipliers busy, and the other as the registers
// allow.
constexpr int kOneRowPanels = kLanes >= 8 ? 4 : kLanes == 4 ? 2 : 1;
constexpr int kFewRows = kRegisters == 32 || kLanes == 8 ? 4 : 2;
constexpr int kFewRowsPanels = kLanes == 16 ? 4 : 1;
constexpr int kCacheLineBytes = 64;

// At an edge, the last row or panel stands in for those that do not exist.
template <int Rows, int Panels>
struct CompactTile {
  const float* rows[Rows];
  const uint8_t* panels[Panels];
  const uint8_t* next;  // the next tile's weights
  PanelRow totals[Rows][Panels];
};

template <Encoding Kind, bool HasZeroPoints, int Rows, int Panels>
class GroupSums {
 public:
  using Tile = CompactTile<Rows, Panels>;

  // Adds the group that starts `at` bytes into each panel, and returns where the next one does.
  static FORGE_INLINE Dim add(const CompactMatrix& weights, Tile& tile, Range ks, Dim at) {
    GroupSums group;
    const Dim head = at;
    FORGE_UNROLL
    for (int p = 0; p < Panels; ++p) {
      if (HasZeroPoints) group.zero_points_[p] = group_zero_points(weights, tile.panels[p] + head);
      FORGE_UNROLL
      for (int r = 0; r < Rows; ++r) {
        FORGE_UNROLL
        for (int v = 0; v < kPanelVectors; ++v) group.sums_[r][p].at[v] = splat(0);
      }
    }
    at = group.multiply(tile, ks, head + weights.head_bytes);
    FORGE_UNROLL
    for (int p = 0; p < Panels; ++p) {
      PanelRow scales{};
      if (Kind != Encoding::fp16) scales = group_scales(weights, tile.panels[p] + head);
      FORGE_UNROLL
      for (int r = 0; r < Rows; ++r) {
        FORGE_UNROLL
        for (int v = 0; v < kPanelVectors; ++v) {
          const Packet sum = group.sums_[r][p].at[v];
          Packet& total = tile.totals[r][p].at[v];
          total = Kind == Encoding::fp16 ? padd(sum, total) : pmadd(sum, scales.at[v], total);
        }
      }
    }
    return at;
  }

 private:
  using Stored = Codes<Kind>;

  FORGE_INLINE Dim multiply(const Tile& tile, Range ks, Dim at) {
    Dim k = ks.begin;
    FORGE_NO_UNROLL
    for (; k + Stored::kRows <= ks.end; k += Stored::kRows, at += Stored::kBytes) {
      FORGE_UNROLL
      for (int line = 0; line < Panels * Stored::kBytes; line += kCacheLineBytes) {
        prefetch_for_later(reinterpret_cast<const float*>(tile.next + Panels * at + line));
      }
      step<0>(tile, k, at);
      if constexpr (Stored::kRows == 2) step<1>(tile, k + 1, at);
    }
    if (Stored::kRows == 1 || k == ks.end) return at;
    step<0>(tile, k, at);
    return at + Stored::kBytes;
  }

  template <int Half>
  FORGE_INLINE void step(const Tile& tile, Dim k, Dim at) {
    FORGE_UNROLL
    for (int p = 0; p < Panels; ++p) {
      const PanelRow row = Stored::template widen<Half>(tile.panels[p] + at);
      FORGE_UNROLL
      for (int v = 0; v < kPanelVectors; ++v) {
        const Packet weight = HasZeroPoints ? psub(row.at[v], zero_points_[p].at[v]) : row.at[v];
        FORGE_UNROLL
        for (int r = 0; r < Rows; ++r) {
          sums_[r][p].at[v] = pmadd(splat(tile.rows[r][k]), weight, sums_[r][p].at[v]);
        }
      }
    }
  }

  PanelRow sums_[Rows][Panels];
  PanelRow zero_points_[Panels];
};

template <Encoding Kind, bool HasZeroPoints, int Rows, int Panels>
void add_groups(const CompactMatrix& weights, CompactTile<Rows, Panels>& tile) {
  Dim at = 0;
  for (Dim k = 0; k < weights.k_size;) {
    const Dim end = k + min(weights.format.group_size, weights.k_size - k);
    at = GroupSums<Kind, HasZeroPoints, Rows, Panels>::add(weights, tile, {k, end}, at);
    k = end;
  }
}

// Several rows share the cost of zero points, so only one row has tiles that go without.
template <int Rows, int Panels>
FORGE_INLINE void multiply_compact_tile(const CompactMatrix& weights,
                                        CompactTile<Rows, Panels>& tile) {
  const Encoding encoding = weights.format.encoding;
  if (encoding == Encoding::fp16) return add_groups<Encoding::fp16, false>(weights, tile);
  if constexpr (Rows == 1) {
    if (weights.format.has_zero_points == 0) {
      return encoding == Encoding::int8 ? add_groups<Encoding::int8, false>(weights, tile)
                                        : add_groups<Encoding::int4, false>(weights, tile);
    }
  }
  return encoding == Encoding::int8 ? add_groups<Encoding::int8, true>(weights, tile)
                                    : add_groups<Encoding::int4, true>(weights, tile);
}

FORGE_NO_INLINE void finish_compact_row(const PanelRow* totals, const Output& output, Dim row,
                                        Range columns) {
  for (Dim column = columns.begin, i = 0; column < columns.end; column += kLanes, ++i) {
    const Dim at = row * output.stride + column;
    const Dim lanes = min(kLanes, columns.end - column);
    Packet sum = totals[i / kPanelVectors].at[i % kPanelVectors];
    if (output.bias != nullptr) sum = padd(sum, load(output.bias + column));
    if (output.addend != nullptr) sum = padd(sum, load_part(output.addend + at, lanes));
    store_part(output.data + at, clamp(sum, splat(output.low), splat(output.high)), lanes);
  }
}

template <int Rows, int Panels>
void run_compact_tiles(const float* input, const CompactMatrix& weights, const Output& output,
                       Range rows, Range columns) {
  const Dim last_panel = (columns.end - 1) / kPanel;
  for (Dim column = columns.begin; column < columns.end; column += Panels * kPanel) {
    const Range own{column, min(column + Panels * kPanel, columns.end)};
    for (Dim row = rows.begin; row < rows.end; row += Rows) {
      CompactTile<Rows, Panels> tile{};
      for (int r = 0; r < Rows; ++r) {
        tile.rows[r] = input + min(row + r, rows.end - 1) * weights.k_size;
      }
      for (int p = 0; p < Panels; ++p) {
        tile.panels[p] =
            weights.panels + min(column / kPanel + p, last_panel) * weights.panel_bytes;
      }
      tile.next = tile.panels[0] + Panels * weights.panel_bytes;
      multiply_compact_tile(weights, tile);
      for (int r = 0; r < Rows && row + r < rows.end; ++r) {
        finish_compact_row(tile.totals[r], output, row + r, own);
      }
    }
  }
}

}  // namespace

void compact_gemv(const float* input, const CompactMatrix& weights, const Output& output,
                  Range rows, Range columns) {
  if (rows.end - rows.begin == 1) {
    run_compact_tiles<1, kOneRowPanels>(input, weights, output, rows, columns);
  } else {
    run_compact_tiles<kFewRows, kFewRowsPanels>(input, weights, output, rows, columns);
  }
}

}  // namespace forge::rt::FORGE_ISA
