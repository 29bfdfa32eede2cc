// Many rows repay widening a strip of the weights into scratch memory, where it stays in the cache
// while the float32 tiles go down the rows.
#include "runtime/kernels/matmul/compact_gemm.h"

#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/matmul/blocking.h"
#include "runtime/kernels/matmul/epilogue.h"
#include "runtime/kernels/matmul/packing.h"
#include "runtime/kernels/matmul/sharing.h"
#include "runtime/microkernels/compact_gemv.h"

namespace forge::rt {
namespace {

constexpr Dim kStripWeights = 32 * 1024;
// The input is read again for each strip, so this much of it should stay in the cache too.
constexpr Dim kStripRows = 384;

Dim strip_width(Dim k_size) {
  return maximum<Dim>(kStripWeights / maximum<Dim>(k_size, 1) / kColumnUnit, 1) * kColumnUnit;
}

// The same GEMM, with its columns counted from `column` on.
Gemm with_strip(Gemm gemm, const float* panels, Dim column) {
  gemm.panels = panels;
  gemm.output.data += column;
  if (gemm.output.bias != nullptr) gemm.output.bias += column;
  if (gemm.output.addend != nullptr) gemm.output.addend += column;
  return gemm;
}

}  // namespace

Status require_packed_bias(Context& c, Dim n_size) {
  if (c.input_count() <= 2) return Status::ok;
  return require_shape(c, c.input(2), packed_shape(1, n_size), "the bias");
}

Dim compact_gemm_floats(Dim k_size) {
  return dim_product(k_size, strip_width(k_size));
}

void compact_gemm(CpuFeatures cpu, const Gemm& gemm, const CompactMatrix& weights, Range rows,
                  Range columns, int worker, float* scratch) {
  const Dim row_count = rows.end - rows.begin;
  if (gemm.indirection == nullptr && row_count <= kMaxGemvRows) {
    microkernel::compact_gemv(cpu)(gemm.matrix, weights, gemm.output, rows, columns);
    return activate(gemm.output, rows, columns);
  }
  const Dim width = strip_width(weights.k_size);
  const bool is_one_strip = columns.end - columns.begin <= width;
  const Dim height = is_one_strip ? row_count : even_piece(row_count, kStripRows, kMaxTileRows);
  float* strip = scratch + worker * weights.k_size * width;
  for (Dim row = rows.begin; row < rows.end; row += height) {
    for (Dim column = columns.begin; column < columns.end; column += width) {
      const Dim end = minimum(column + width, columns.end);
      widen_panels(cpu, weights, {column / kPanel, divide_up(end, kPanel)}, strip);
      blocked_gemm(cpu, with_strip(gemm, strip, column), {row, minimum(row + height, rows.end)},
                   {0, end - column}, worker);
    }
  }
}

void parallel_compact_gemm(Context& c, const Gemm& gemm, const CompactMatrix& weights, Dim rows,
                           Range columns, float* scratch) {
  const CpuFeatures cpu = c.cpu();
  share_gemm(c, rows, columns, weights.k_size, kMaxTileRows,
             [&](Range some_rows, Range some_columns, int worker) {
               compact_gemm(cpu, gemm, weights, some_rows, some_columns, worker, scratch);
             });
}

void reference_compact_gemm(const Gemm& gemm, const CompactMatrix& weights, Range rows, Dim n_size,
                            float* scratch) {
  for (Dim column = 0; column < n_size; ++column) {
    widen_column(weights, column, scratch);
    for (Dim row = rows.begin; row < rows.end; ++row) {
      float sum = 0;
      for (Dim k = 0; k < gemm.kc; ++k) sum += gemm.matrix[row * gemm.kc + k] * scratch[k];
      gemm.output.data[row * gemm.output.stride + column] = sum;
    }
  }
}

}  // namespace forge::rt
