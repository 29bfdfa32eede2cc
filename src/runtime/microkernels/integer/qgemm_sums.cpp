// With nothing to requantize, a tile has the registers to be four panels wide. It then loads less
// than half as much for each product as a tile of one panel does.
#include "runtime/microkernels/integer/qgemm_sums.h"

#include "runtime/microkernels/integer/gemm_tile.h"

namespace forge::rt::FORGE_ISA {

#ifdef FORGE_ISA_avx512_vnni

namespace {

constexpr int kSumsRows = 6;
constexpr int kSumsPanels = 4;

FORGE_NO_INLINE void store_some_sums(int32_t* to, Ints sums, Dim count) {
  int32_t lanes[kPanel];
  store_ints(lanes, sums);
  for (Dim i = 0; i < count; ++i) to[i] = lanes[i];
}

// At an edge, the last row or panel stands in for those that do not exist.
template <int Rows>
void run_sums_tile(const QGemm& gemm, const Operand* first_row, Dim stride, Range rows,
                   Range columns) {
  const auto& settings = *static_cast<const RowZeroPoints*>(gemm.output.settings);
  const Dim padded_k = (gemm.k + kQuad - 1) / kQuad * kQuad;
  const Dim last_row = rows.end - rows.begin - 1;
  const Dim last_panel = (columns.end - columns.begin - 1) / kPanel;
  const Operand* inputs[Rows];
  const int8_t* panels[kSumsPanels];
  Ints sums[Rows][kSumsPanels];
  FORGE_UNROLL
  for (int r = 0; r < Rows; ++r) {
    const Dim row = smaller(r, last_row);
    inputs[r] = first_row + row * stride;
    // Packing has added 128 to each input.
    const auto zero_point =
        static_cast<uint32_t>(settings.zero_points[(rows.begin + row) * settings.step]);
    const Ints factor = splat_ints(static_cast<int32_t>(0U - 128 - zero_point));
    FORGE_UNROLL
    for (int p = 0; p < kSumsPanels; ++p) {
      const Dim column = columns.begin + smaller(p, last_panel) * kPanel;
      panels[p] = gemm.panels + column * padded_k;
      sums[r][p] = _mm512_mullo_epi32(factor, load_ints(settings.column_sums + column));
    }
  }
  FORGE_NO_UNROLL
  for (Dim k = 0; k < padded_k; k += kQuad) {
    Ints words[kSumsPanels];
    FORGE_UNROLL
    for (int p = 0; p < kSumsPanels; ++p) words[p] = load_ints(panels[p] + k * kPanel);
    FORGE_UNROLL
    for (int r = 0; r < Rows; ++r) {
      const Ints input = splat_row_word(inputs[r] + k);
      FORGE_UNROLL
      for (int p = 0; p < kSumsPanels; ++p) sums[r][p] = dot(sums[r][p], input, words[p]);
    }
  }
  FORGE_UNROLL
  for (int r = 0; r < Rows; ++r) {
    if (r > last_row) break;
    int32_t* to = static_cast<int32_t*>(gemm.output.data) + (rows.begin + r) * gemm.output.stride;
    FORGE_UNROLL
    for (int p = 0; p < kSumsPanels; ++p) {
      const Dim column = columns.begin + p * kPanel;
      if (column + kPanel <= columns.end) {
        store_ints(to + column, sums[r][p]);
      } else if (column < columns.end) {
        store_some_sums(to + column, sums[r][p], columns.end - column);
      }
    }
  }
}

}  // namespace

void qgemm_sums_block(const QGemm& gemm, const PackedRows& packed, Range rows, Range columns,
                      const QGemmScratch& /*scratch*/) {
  constexpr int kShortRows = kSumsRows / 2;
  for (Dim column = columns.begin; column < columns.end; column += kSumsPanels * kPanel) {
    const Range own{column, smaller(column + kSumsPanels * kPanel, columns.end)};
    for (Dim row = rows.begin; row < rows.end; row += kSumsRows) {
      const Operand* first =
          static_cast<const Operand*>(packed.data) + (row - rows.begin) * packed.stride;
      const auto run =
          rows.end - row > kShortRows ? run_sums_tile<kSumsRows> : run_sums_tile<kShortRows>;
      run(gemm, first, packed.stride, {row, smaller(row + kSumsRows, rows.end)}, own);
    }
  }
}

#else

void qgemm_sums_block(const QGemm& gemm, const PackedRows& packed, Range rows, Range columns,
                      const QGemmScratch& scratch) {
  qgemm_block(gemm, packed, rows, columns, scratch);
}

#endif

}  // namespace forge::rt::FORGE_ISA
