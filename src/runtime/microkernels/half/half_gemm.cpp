// The float16 GEMM. A tile of 8 rows by 16 columns keeps its sums in registers, and so does one of
// a single row by 64 columns. Every tile adds in the same order, so no result depends on its place.
#include "runtime/microkernels/half/half_gemm.h"

#include "runtime/microkernels/half/half_simd.h"

namespace forge::rt::FORGE_ISA {
namespace halves {
namespace {

constexpr int kTallRows = 8;
constexpr int kShortRows = 4;
constexpr int kGemvVectors = 8;

// A float16 sum stops growing at 2,048 times its terms, and loses accuracy well before. So terms
// are added up in runs of this length, and then the runs are.
constexpr Dim kRun = 128;
// A rest up to this length belongs to the run before.
constexpr Dim kMaxRest = 32;

template <int Rows, int Vectors>
class Tile {
 public:
  FORGE_INLINE void start(const Halves (&first)[Vectors]) {
    each([&](Halves& sum, int, int v) { sum = first[v]; });
  }

  FORGE_INLINE void accumulate(const f16* matrix, Dim k_size, const f16* weights) {
    const Dim panel_stride = k_size * kPanel;
    Halves earlier[Rows][Vectors];
    for (Dim left = k_size;;) {
      Dim run = left <= kRun + kMaxRest ? left : kRun;
      const bool is_first = left == k_size;
      left -= run;
      FORGE_NO_UNROLL
      for (; run >= kLanes; run -= kLanes, matrix += kLanes, weights += kLanes * kPanel) {
        Halves inputs[Rows];
        FORGE_UNROLL
        for (int r = 0; r < Rows; ++r) inputs[r] = load(matrix + r * k_size);
        steps<0>(inputs, weights, panel_stride);
      }
      FORGE_NO_UNROLL
      for (; run > 0; --run, ++matrix, weights += kPanel) {
        each([&](Halves& sum, int r, int v) {
          add_product(sum, load_weights(weights, panel_stride, v), matrix + r * k_size);
        });
      }
      if (!is_first) each([&](Halves& sum, int r, int v) { sum = add(sum, earlier[r][v]); });
      if (left == 0) return;
      each([&](Halves& sum, int r, int v) {
        earlier[r][v] = sum;
        sum = splat(0);
      });
      keep_in_memory(earlier);
    }
  }

  FORGE_INLINE void add_rows(const f16* from, Dim stride) {
    each([&](Halves& sum, int r, int v) { sum = add(sum, load(from + r * stride + v * kLanes)); });
  }

  FORGE_INLINE void store_clamped(f16* to, Dim stride, const Halves& low, const Halves& high) {
    each([&](Halves& sum, int r, int v) {
      store(to + r * stride + v * kLanes, clamp(sum, low, high));
    });
    // Or Clang merges these stores with those below, and none starts before the last clamp.
    keep_in_memory(to);
  }

  FORGE_INLINE void store_rows(f16* to, Dim stride) {
    each([&](Halves& sum, int r, int v) { store(to + r * stride + v * kLanes, sum); });
  }

 private:
  template <typename Visit>
  FORGE_INLINE void each(const Visit& visit) {
    FORGE_UNROLL
    for (int r = 0; r < Rows; ++r) {
      FORGE_UNROLL
      for (int v = 0; v < Vectors; ++v) visit(sums_[r][v], r, v);
    }
  }

  static FORGE_INLINE Halves load_weights(const f16* weights, Dim panel_stride, int v) {
    return load(weights + v / 2 * panel_stride + v % 2 * kLanes);
  }

  template <int Lane>
  FORGE_INLINE void steps(const Halves (&inputs)[Rows], const f16* weights, Dim panel_stride) {
    FORGE_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      const Halves weight = load_weights(weights + Lane * kPanel, panel_stride, v);
      FORGE_UNROLL
      for (int r = 0; r < Rows; ++r) add_lane_product<Lane>(sums_[r][v], weight, inputs[r]);
    }
    if constexpr (Lane + 1 < kLanes) steps<Lane + 1>(inputs, weights, panel_stride);
  }

  Halves sums_[Rows][Vectors];
};

// A column of tiles. The rows are a multiple of their height.
template <int Rows, int Vectors>
FORGE_NO_INLINE void run_tiles(const HalfGemm& gemm, Range rows, Dim column) {
  const HalfOutput output = gemm.output;
  const Dim k_size = gemm.k;
  const f16* weights = gemm.panels + column / kPanel * kPanel * k_size + column % kPanel;
  const bool clamps = output.low > -kMaxHalf || output.high < kMaxHalf;
  const Halves low = splat(output.low);
  const Halves high = splat(output.high);
  Halves bias[Vectors];
  FORGE_UNROLL
  for (int v = 0; v < Vectors; ++v) {
    bias[v] = output.bias != nullptr ? load(output.bias + column + v * kLanes) : splat(0);
  }
  const f16* matrix = gemm.matrix + rows.begin * k_size;
  Dim at = rows.begin * output.stride + column;
  for (Dim row = rows.begin; row < rows.end; row += Rows) {
    Tile<Rows, Vectors> tile;
    tile.start(bias);
    tile.accumulate(matrix, k_size, weights);
    if (output.addend != nullptr) tile.add_rows(output.addend + at, output.stride);
    if (clamps) {
      tile.store_clamped(output.data + at, output.stride, low, high);
    } else {
      tile.store_rows(output.data + at, output.stride);
    }
    matrix += Rows * k_size;
    at += Rows * output.stride;
  }
}

// For columns that are whole vectors.
void run_whole_vectors(const HalfGemm& gemm, Dim rows, Range columns) {
  const Range tall{0, rows / kTallRows * kTallRows};
  const Range shorter{tall.end, rows / kShortRows * kShortRows};
  const Range single{shorter.end, rows};
  for (Dim first = columns.begin; first < columns.end;) {
    const Dim end =
        smaller(first % kPanel == 0 ? first + kGemvVectors * kLanes : first + kLanes, columns.end);
    const bool is_gemv_wide = end - first == kGemvVectors * kLanes;
    for (Dim column = first; column < end; column += kPanel) {
      const bool is_panel = column + kPanel <= end;
      if (tall.end > 0) {
        (is_panel ? run_tiles<kTallRows, 2> : run_tiles<kTallRows, 1>)(gemm, tall, column);
      }
      if (shorter.end > shorter.begin) {
        (is_panel ? run_tiles<kShortRows, 2> : run_tiles<kShortRows, 1>)(gemm, shorter, column);
      }
      if (single.end > single.begin && !is_gemv_wide) {
        (is_panel ? run_tiles<1, 2> : run_tiles<1, 1>)(gemm, single, column);
      }
    }
    if (single.end > single.begin && is_gemv_wide) run_tiles<1, kGemvVectors>(gemm, single, first);
    first = end;
  }
}

// For the last columns, which fill only a part of a vector. The tiles work in a buffer.
void run_part_of_vector(const HalfGemm& gemm, Dim rows, Range columns) {
  const HalfOutput& output = gemm.output;
  const Dim lanes = columns.end - columns.begin;
  f16 buffer[kTallRows * kLanes];
  HalfGemm part = gemm;
  part.panels += columns.begin / kPanel * kPanel * gemm.k + columns.begin % kPanel;
  part.output.data = buffer;
  part.output.stride = kLanes;
  if (output.bias != nullptr) part.output.bias += columns.begin;
  if (output.addend != nullptr) part.output.addend = buffer;
  for (Dim row = 0; row < rows; row += kTallRows) {
    const Dim count = smaller(kTallRows, rows - row);
    const Dim at = row * output.stride + columns.begin;
    for (Dim r = 0; r < count && output.addend != nullptr; ++r) {
      store(buffer + r * kLanes, load_part(output.addend + at + r * output.stride, lanes));
    }
    part.matrix = gemm.matrix + row * gemm.k;
    run_whole_vectors(part, count, {0, kLanes});
    for (Dim r = 0; r < count; ++r) {
      std::memcpy(output.data + at + r * output.stride, buffer + r * kLanes, lanes * sizeof(f16));
    }
  }
}

}  // namespace
}  // namespace halves

void half_gemm(const HalfGemm& gemm, Dim rows, Range columns) {
  if (!halves::kIsUsed) return;
  const Dim whole = columns.end / kHalfLanes * kHalfLanes;
  halves::run_whole_vectors(gemm, rows, {columns.begin, whole});
  if (whole < columns.end) halves::run_part_of_vector(gemm, rows, {whole, columns.end});
}

}  // namespace forge::rt::FORGE_ISA
