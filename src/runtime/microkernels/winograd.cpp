#include "runtime/microkernels/winograd.h"

#include "runtime/microkernels/accumulators.h"
#include "runtime/microkernels/winograd_few_tiles.h"
#include "runtime/microkernels/winograd_points.h"
#include "runtime/microkernels/winograd_range.h"
#include "runtime/microkernels/winograd_tiles.h"

namespace forge::rt::FORGE_ISA {
namespace {

// The GEMMs' tiles: AVX-512 12x32, AVX2 and AArch64 6x16, SSE2 and ARMv7 4x8.
constexpr int kTallRows = kLanes == 16 ? 12 : kRegisters == 32 || kLanes == 8 ? 6 : 4;
constexpr int kShortTileRows = kWinogradTileUnit;
constexpr int kWinogradVectors = kRegisters == 32 && kLanes == 4 ? 4 : 2;
constexpr Dim kColumns = kWinogradVectors * kLanes > kPanel ? kWinogradVectors* kLanes : kPanel;
static_assert(kWinogradColumns % kColumns == 0);

// The transformed filter lies as [points, panels, kWinogradK, kPanel], with a gap after each point.
constexpr Dim kTransformedPanel = kWinogradK * kPanel;
constexpr Dim kTransformedPoint = kWinogradK * kColumns + kPanel;
constexpr int kMaxPositions = 9;

template <int Lines>
using Pixels = const float* [Lines][kAxisPoints];

template <int Lines>
FORGE_NO_INLINE void transform_input_packet(const Pixels<Lines>& pixels, Dim channel, float* to,
                                            Dim stride) {
  Points lines[Lines];
  FORGE_NO_UNROLL
  for (int i = 0; i < Lines; ++i) {
    Points x;
    FORGE_UNROLL
    for (int j = 0; j < kAxisPoints; ++j) x[j] = load(pixels[i][j] + channel);
    input_transform(x, lines[i]);
  }
  FORGE_NO_UNROLL
  for (int j = 0; j < kAxisPoints; ++j, to += stride) {
    if constexpr (Lines == 1) {
      store(to, lines[0][j]);
    } else {
      Points transformed;
      input_transform(
          {lines[0][j], lines[1][j], lines[2][j], lines[3][j], lines[4][j], lines[5][j]},
          transformed);
      FORGE_UNROLL
      for (int i = 0; i < Lines; ++i) store(to + i * kAxisPoints * stride, transformed[i]);
    }
  }
}

// For the last channels, which do not fill a packet. It spoils the table.
template <int Lines>
void transform_input_part(Pixels<Lines>& pixels, Dim channel, Dim lanes, float* to, Dim stride) {
  float copies[Lines][kAxisPoints][kLanes];
  FORGE_NO_UNROLL
  for (int i = 0; i < Lines; ++i) {
    FORGE_NO_UNROLL
    for (int j = 0; j < kAxisPoints; ++j) {
      store(copies[i][j], load_part(pixels[i][j] + channel, lanes));
      pixels[i][j] = copies[i][j];
    }
  }
  transform_input_packet<Lines>(pixels, 0, to, stride);
}

template <int Lines>
void transform_input_tile(const Winograd& conv, Corner corner, float* to, Dim stride) {
  const Dim channels = conv.channels;
  const float* image = input_image(conv, corner);
  for (Dim outer_piece = 0; outer_piece < conv.outer.pieces; ++outer_piece) {
    Dim outer[Lines];
    locate(conv.outer, corner.outer, outer_piece, outer);
    for (Dim inner_piece = 0; inner_piece < conv.inner.pieces; ++inner_piece) {
      Dim inner[kAxisPoints];
      locate(conv.inner, corner.inner, inner_piece, inner);
      Pixels<Lines> pixels;
      const bool is_inside = (inner[0] | inner[kAxisPoints - 1]) >= 0;
      FORGE_NO_UNROLL
      for (int i = 0; i < Lines; ++i) {
        if (is_inside && outer[i] >= 0) {
          FORGE_UNROLL
          for (int j = 0; j < kAxisPoints; ++j) pixels[i][j] = image + outer[i] + inner[j];
          continue;
        }
        for (int j = 0; j < kAxisPoints; ++j) {
          pixels[i][j] = (outer[i] | inner[j]) < 0 ? conv.zeros : image + outer[i] + inner[j];
        }
      }
      for (Dim first = 0; first < channels; first += kWinogradK) {
        const Dim k_size = min(kWinogradK, channels - first);
        Dim k = 0;
        for (; k + kLanes <= k_size; k += kLanes)
          transform_input_packet<Lines>(pixels, first + k, to + k, stride);
        if (k < k_size) transform_input_part<Lines>(pixels, first + k, k_size - k, to + k, stride);
        to += Lines * kAxisPoints * stride;
      }
    }
  }
}

// The weights of one piece of the window, for a block of input channels and kColumns outputs.
struct FilterBlock {
  const float* filter[kColumns / kPanel][kMaxPositions];
  Dim k_size;
};

// Steps through the FilterBlocks of a range of columns, in the order of the transformed inputs.
class FilterWalk {
 public:
  FilterWalk(const Winograd& conv, Range columns) : conv_(conv), columns_(columns) {}

  // Past the last column, all weights are zeros.
  FORGE_NO_INLINE void next(FilterBlock& block) {
    const WinogradAxis& outer = conv_.outer;
    const WinogradAxis& inner = conv_.inner;
    const Dim panel_stride = outer.size * inner.size * conv_.channels * kPanel;
    block.k_size = min(kWinogradK, conv_.channels - channel_);
    for (Dim panel = 0; panel < kColumns / kPanel; ++panel) {
      const Dim column = columns_.begin + panel * kPanel;
      const float** next_weights = block.filter[panel];
      for (Dim i = outer_position_; i < outer_position_ + outer.piece_size; ++i) {
        for (Dim j = inner_position_; j < inner_position_ + inner.piece_size; ++j) {
          const bool exists = i < outer.size && j < inner.size && column < columns_.end;
          *next_weights++ = !exists ? conv_.zeros
                                    : column_of(conv_.panels, panel_stride, column) +
                                          channel_ * kPanel + i * outer.position_step +
                                          j * inner.position_step;
        }
      }
    }
    if (wraps(channel_, kWinogradK, conv_.channels) &&
        wraps(inner_position_, inner.piece_size, inner.size) &&
        wraps(outer_position_, outer.piece_size, outer.size)) {
      columns_.begin += kColumns;
    }
  }

 private:
  static FORGE_INLINE bool wraps(Dim& at, Dim step, Dim end) {
    at = at + step < end ? at + step : 0;
    return at == 0;
  }

  const Winograd& conv_;
  Range columns_;
  Dim outer_position_ = 0;
  Dim inner_position_ = 0;
  Dim channel_ = 0;
};

template <int Size>
FORGE_INLINE void store_transformed(const Packet (&filter)[Size], float* to) {
  Points transformed;
  filter_transform(filter, transformed);
  FORGE_UNROLL
  for (int j = 0; j < kAxisPoints; ++j) store(to + j * kTransformedPoint, transformed[j]);
}

// Transforms one line of the filter.
template <int Size>
FORGE_NO_INLINE void transform_filter_line(const float* const* line, Dim k_size, float* to) {
  const float* from[Size];
  FORGE_UNROLL
  for (int j = 0; j < Size; ++j) from[j] = line[j];
  for (Dim at = 0; at < k_size * kPanel; at += kLanes) {
    Packet filter[Size];
    FORGE_UNROLL
    for (int j = 0; j < Size; ++j) filter[j] = load(from[j] + at);
    store_transformed(filter, to + at);
  }
}

// Transforms the two lines that a 3 x 3 filter has at a point of the outer axis and at its
// opposite.
FORGE_NO_INLINE void transform_filter_square(const float* const* square, float point, Dim k_size,
                                             float* to) {
  const float* from[kMaxPositions];
  FORGE_UNROLL
  for (int j = 0; j < kMaxPositions; ++j) from[j] = square[j];
  for (Dim at = 0; at < k_size * kPanel; at += kLanes) {
    Packet plus[3];
    Packet minus[3];
    FORGE_UNROLL
    for (int j = 0; j < 3; ++j) {
      const Packet even = pmadd(load(from[6 + j] + at), splat(point * point), load(from[j] + at));
      const Packet odd = pmul(load(from[3 + j] + at), splat(point));
      plus[j] = padd(even, odd);
      minus[j] = psub(even, odd);
    }
    store_transformed(plus, to + at);
    store_transformed(minus, to + at + kAxisPoints * kTransformedPoint);
  }
}

// Gives the weights at the inner points of an outer point, and of its opposite, which comes next.
void transform_filter(const Winograd& conv, const FilterBlock& block, int outer_point, float* to) {
  for (const float* const* filter : block.filter) {
    if (conv.inner.piece_size == 4) {
      transform_filter_line<4>(filter, block.k_size, to);
    } else if (outer_point == 0 || outer_point == kAxisPoints - 1) {
      transform_filter_line<3>(outer_point == 0 ? filter : filter + 6, block.k_size, to);
    } else {
      transform_filter_square(filter, static_cast<float>(outer_point == 1 ? kNear : kFar),
                              block.k_size, to);
    }
    to += kTransformedPanel;
  }
}

// The GEMM at one point.
struct PointGemm {
  const float* inputs;
  const float* weights;
  float* sums;
  Dim k_size;
  bool adds;  // to the sums of earlier channels
};

template <int Rows>
FORGE_INLINE void point_gemm_tile(const PointGemm& gemm, Dim first) {
  const float* rows[Rows];
  FORGE_UNROLL
  for (int r = 0; r < Rows; ++r) rows[r] = gemm.inputs + (first + r) * kWinogradK;
  FORGE_NO_UNROLL
  for (Dim column = 0; column < kColumns; column += kWinogradVectors * kLanes) {
    Accumulators<Rows, kWinogradVectors> sums;
    sums.start(nullptr);
    const float* weights = gemm.weights + column;
    Dim k = 0;
    FORGE_NO_UNROLL
    for (; k + kSteps <= gemm.k_size; k += kSteps) {
      sums.steps(rows, k, weights + k * kPanel, kTransformedPanel);
    }
    FORGE_NO_UNROLL
    for (; k < gemm.k_size; ++k) sums.step(rows, k, weights + k * kPanel, kTransformedPanel);

    float* to = gemm.sums + first * kColumns + column;
    if (gemm.adds) sums.add(to, kColumns);
    FORGE_UNROLL
    for (int r = 0; r < Rows; ++r) {
      FORGE_UNROLL
      for (int v = 0; v < kWinogradVectors; ++v)
        store(to + r * kColumns + v * kLanes, sums.at[r][v]);
    }
  }
}

// The rows past the last tile hold nothing of meaning, and nobody reads their sums.
FORGE_NO_INLINE void point_gemm(const PointGemm gemm, Dim tall_rows, Dim rows) {
  Dim row = 0;
  if constexpr (kTallRows != kShortTileRows) {
    for (; row < tall_rows; row += kTallRows) point_gemm_tile<kTallRows>(gemm, row);
  }
  for (; row < rows; row += kShortTileRows) point_gemm_tile<kShortTileRows>(gemm, row);
}

// How many rows go to tall tiles, so that short ones take the rest with the least waste.
Dim count_tall_rows(Dim rows) {
  if (kTallRows == kShortTileRows) return 0;
  constexpr Dim kUnit = kTallRows % kShortTileRows == 0 ? kShortTileRows : 2;
  const Dim whole = (rows + kUnit - 1) / kUnit * kUnit;
  Dim tall = whole / kTallRows * kTallRows;
  if (tall > 0 && (whole - tall) % kShortTileRows != 0) tall -= kTallRows;
  return tall;
}

// Each point fetches a share of the weights that are transformed next.
FORGE_INLINE void fetch_ahead(const Winograd& conv, const FilterBlock& next, Dim first_row,
                              Dim rows) {
  const Dim count = conv.outer.piece_size * conv.inner.piece_size;
  for (const float* const* filter : next.filter) {
    for (Dim row = first_row; row < min(first_row + rows, next.k_size); ++row) {
      FORGE_NO_UNROLL
      for (Dim position = 0; position < count; ++position)
        prefetch_for_later(filter[position] + row * kPanel);
    }
  }
}

// One FilterBlock, and the transformed inputs that it multiplies.
struct FilterStep {
  const FilterBlock& now;
  const FilterBlock& next;
  const float* inputs;
  bool adds;  // to the sums of earlier steps
};

void multiply_tiles(const Winograd& conv, const WinogradBlock& block, const FilterStep& step) {
  const Dim rows = block.tiles.end - block.tiles.begin;
  const Dim tall_rows = count_tall_rows(rows);
  const Dim fetched_rows = (kWinogradK + conv.points - 1) / conv.points;
  const float* weights = nullptr;
  for (int point = 0; point < conv.points; ++point, weights += kTransformedPoint) {
    if (point == 0 || point % (2 * kAxisPoints) == kAxisPoints) {
      transform_filter(conv, step.now, point / kAxisPoints, block.weights);
      weights = block.weights;
    }
    fetch_ahead(conv, step.next, point * fetched_rows, fetched_rows);
    point_gemm({step.inputs + point * block.input_stride, weights,
                block.sums + point * block.sum_stride, step.now.k_size, step.adds},
               tall_rows, rows);
  }
}

void multiply_few_tiles(const WinogradBlock& block, const FilterStep& step, Dim columns) {
  constexpr double kOuterPoints[] = {0, kNear, -kNear, kFar, -kFar};
  const float* const line[] = {block.weights, block.weights + kTransformedPanel,
                               block.weights + 2 * kTransformedPanel};
  LineGemm gemm{nullptr, step.now.k_size,  nullptr,   block.input_stride,
                nullptr, block.sum_stride, step.adds, {}};
  for (Dim panel = 0; panel * kPanel < columns; ++panel) {
    const float* const* filter = step.now.filter[panel];
    Dim fetched = 0;
    for (int outer = 0; outer < kAxisPoints; ++outer) {
      gemm.line = outer == 0 ? filter : outer == kAxisPoints - 1 ? filter + 6 : line;
      if (gemm.line == line) {
        filter_line_at(filter, static_cast<float>(kOuterPoints[outer]), gemm.k_size, block.weights);
      }
      for (Dim tile = 0; tile < block.tiles.end - block.tiles.begin; tile += kWinogradTileUnit) {
        gemm.inputs = step.inputs + outer * kAxisPoints * block.input_stride + tile * kWinogradK;
        gemm.sums =
            block.sums + outer * kAxisPoints * block.sum_stride + tile * kColumns + panel * kPanel;
        for (const float*& later : gemm.later) {
          later = step.next.filter[panel][min(fetched++, kMaxPositions - 1)];
        }
        line_gemm(gemm);
      }
    }
  }
}

// The sums at the inner points, for each line of a tile's outputs.
template <int Lines>
FORGE_INLINE void output_transform_outer(const float* sums, Dim stride, Points (&lines)[Lines]) {
  FORGE_NO_UNROLL
  for (int j = 0; j < kAxisPoints; ++j, sums += stride) {
    if constexpr (Lines == 1) {
      lines[0][j] = load(sums);
    } else {
      Points points;
      FORGE_UNROLL
      for (int i = 0; i < kAxisPoints; ++i) points[i] = load(sums + i * kAxisPoints * stride);
      Packet results[Lines];
      output_transform(points, results);
      FORGE_UNROLL
      for (int i = 0; i < Lines; ++i) lines[i][j] = results[i];
    }
  }
}

// A packet of channels in some pixels of a line.
struct OutputLine {
  Dim at;
  Dim step;
  int pixels;
  Dim lanes;
};

// Gives a line's outputs. Returns the sum of the two ends, which between them draw on every point.
template <int Outputs>
FORGE_INLINE Packet sum_line(const Points& points, Packet bias, Packet (&sums)[Outputs]) {
  output_transform(points, sums);
  const Packet ends = padd(sums[0], sums[Outputs - 1]);
  FORGE_UNROLL
  for (int j = 0; j < Outputs; ++j) sums[j] = padd(sums[j], bias);
  return ends;
}

// For a line that lacks some pixels or lanes. It is out of the way of the whole ones' registers.
template <int Outputs>
FORGE_NO_INLINE Packet finish_edge(const Output& output, const OutputLine line,
                                   const Points& points, Packet bias) {
  Packet sums[Outputs];
  const Packet ends = sum_line(points, bias, sums);
  FORGE_NO_UNROLL
  for (int j = 0; j < line.pixels; ++j) {
    const Dim at = line.at + j * line.step;
    Packet sum = sums[j];
    if (output.addend != nullptr) sum = padd(sum, load_part(output.addend + at, line.lanes));
    store_part(output.data + at, clamp(sum, splat(output.low), splat(output.high)), line.lanes);
  }
  return ends;
}

template <int Outputs>
FORGE_INLINE Packet finish_line(const Output& output, const OutputLine line, const Points& points,
                                Packet bias) {
  Packet sums[Outputs];
  const Packet ends = sum_line(points, bias, sums);
  if (const float* addend = output.addend) {
    FORGE_UNROLL
    for (int j = 0; j < Outputs; ++j)
      sums[j] = padd(sums[j], load(addend + line.at + j * line.step));
  }
  float* to = output.data + line.at;
  const Packet low = splat(output.low);
  const Packet high = splat(output.high);
  FORGE_UNROLL
  for (int j = 0; j < Outputs; ++j) store(to + j * line.step, clamp(sums[j], low, high));
  return ends;
}

// Writes the block's outputs in at most kColumns columns. False if one is not finite.
template <int Lines, int Outputs>
bool finish_tiles(const Winograd& conv, const WinogradBlock& block, Range columns) {
  const Output& output = conv.output;
  const Dim line_step = conv.outer.output_step * conv.outer.dilation;
  const Dim pixel_step = conv.inner.output_step * conv.inner.dilation;
  Packet zeros_if_finite = splat(0);
  TileWalk walk(conv, block.tiles.begin);
  for (Dim tile = 0; tile < block.tiles.end - block.tiles.begin; ++tile) {
    const Corner corner = walk.next();
    const int line_count = count_outputs(conv.outer, corner.outer, Lines);
    const int pixels = count_outputs(conv.inner, corner.inner, Outputs);
    const Dim first = first_output(conv, corner);
    for (Dim column = columns.begin; column < columns.end; column += kLanes) {
      Points lines[Lines];
      output_transform_outer(block.sums + tile * kColumns + (column - columns.begin),
                             block.sum_stride, lines);
      const Packet bias = output.bias != nullptr ? load(output.bias + column) : splat(0);
      OutputLine line{first + column, pixel_step, pixels, min(kLanes, columns.end - column)};
      if (pixels < Outputs || line.lanes < kLanes) {
        FORGE_NO_UNROLL
        for (int i = 0; i < line_count; ++i, line.at += line_step) {
          const Packet ends = finish_edge<Outputs>(output, line, lines[i], bias);
          zeros_if_finite = pmadd(ends, splat(0), zeros_if_finite);
        }
        continue;
      }
      FORGE_NO_UNROLL
      for (int i = 0; i < line_count; ++i, line.at += line_step) {
        const Packet ends = finish_line<Outputs>(output, line, lines[i], bias);
        zeros_if_finite = pmadd(ends, splat(0), zeros_if_finite);
      }
    }
  }
  return sum_of_lanes(zeros_if_finite) == 0;
}

}  // namespace

void winograd_gains(const Winograd& conv, float* gains, bool& is_dense) {
  is_dense = measure_filter(conv, gains);
}

void winograd_inputs(const Winograd& conv, const WinogradBlock& block, bool* in_range) {
  const Range tiles = block.tiles;
  const QuickRangeCheck quick(conv, block.input_stride);
  const auto transform =
      conv.points == kAxisPoints ? transform_input_tile<1> : transform_input_tile<kAxisPoints>;
  TileWalk walk(conv, tiles.begin);
  for (Dim tile = tiles.begin; tile < tiles.end; ++tile) {
    const Corner corner = walk.next();
    float* transformed = block.inputs + (tile - tiles.begin) * kWinogradK;
    transform(conv, corner, transformed, block.input_stride);
    if (in_range == nullptr || quick.passes(corner, transformed) ||
        is_in_range(conv, corner, transformed, block.input_stride))
      continue;
    mark_inexact(conv, corner);
    *in_range = false;
  }
}

void winograd_outputs(const Winograd& conv, const WinogradBlock& block, Range columns,
                      bool& finite) {
  const auto finish = conv.points > kAxisPoints    ? finish_tiles<4, 4>
                      : conv.inner.piece_size == 3 ? finish_tiles<1, 4>
                                                   : finish_tiles<1, 3>;
  const bool has_few_tiles = kTransformsInRegisters && conv.points > kAxisPoints &&
                             block.tiles.end - block.tiles.begin <= kFewTiles;
  const Dim filter_blocks = conv.outer.pieces * conv.inner.pieces * k_blocks(conv);

  FilterWalk walk(conv, columns);
  FilterBlock next{};
  walk.next(next);
  for (Dim column = columns.begin; column < columns.end; column += kColumns) {
    const float* inputs = block.inputs;
    for (Dim done = 0; done < filter_blocks; ++done) {
      const FilterBlock now = next;
      walk.next(next);
      const FilterStep step{now, next, inputs, done > 0};
      if (has_few_tiles) {
        multiply_few_tiles(block, step, min(kColumns, columns.end - column));
      } else {
        multiply_tiles(conv, block, step);
      }
      inputs += conv.points * block.input_stride;
    }
    if (!finish(conv, block, {column, min(column + kColumns, columns.end)})) finite = false;
  }
}

}  // namespace forge::rt::FORGE_ISA
