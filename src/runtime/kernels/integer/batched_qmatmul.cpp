// QMatMul of two int8 tensors that are both computed, as in attention. It packs each right matrix
// as it runs.
#include "runtime/kernel.h"
#include "runtime/kernels/integer/dense_qgemm.h"
#include "runtime/kernels/integer/reference_epilogue.h"
#include "runtime/kernels/matmul/matrices.h"

namespace forge::rt {
namespace {

// One thread's packed matrix.
struct RightMatrix {
  RightMatrix(const MatrixSize& size, ScratchLayout& memory) {
    const Dim count = panel_count(size.columns);
    panels = memory.take<int8_t>(dim_product(count * kPanel, whole_quads(size.rows)));
    bias = memory.take<int32_t>(count * kPanel);
    scaling = memory.take<PanelScaling>(count);
    scales = memory.take<double>(count * kPanel);
  }

  int8_t* panels;
  int32_t* bias;
  PanelScaling* scaling;
  double* scales;
};

Dim batched_thread_bytes(Context& c) {
  const MatrixSize b = size_of(c.input(1), 0);
  ScratchLayout memory;
  [[maybe_unused]] const RightMatrix measured(b, memory);
  return dim_sum(memory.bytes(), dense_qgemm_bytes(size_of(c.input(0), 0).rows, b.rows, b.columns));
}

PackedLayer with_scales(Context& c, const QGemmParams& params, const RightMatrix& right,
                        Dim columns) {
  PackedLayer layer = layer_of(c, params, right.panels, columns);
  layer.output.data = c.output(0).data;
  layer.output.bias = right.bias;
  const double* scales = c.input(3).as<f64>();
  const Dim step = c.input(3).count() == 1 ? 0 : 1;
  if (params.output.rounding == Rounding::twice) {
    pack_scaling(scales, step, columns, right.scaling);
    layer.output.scaling = right.scaling;
    layer.output.finish = finish_rounding_twice;
  } else {
    for (Dim n = 0; n < round_up(columns, kPanel); ++n) {
      right.scales[n] = n < columns ? scales[n * step] : 0;
    }
    round_in_float64(right.scales, layer);
  }
  return layer;
}

Status batched_qmatmul(Context& c) {
  const auto params = c.params<QGemmParams>();
  const Dim rows = size_of(c.input(0), 0).rows;
  const MatrixSize b = size_of(c.input(1), 0);
  const Shape& shape = c.output(0).shape;
  const Dim thread_bytes = batched_thread_bytes(c);
  // A lone matrix is shared out by rows, and each thread packs it.
  const Dim matrices = batch_of(c.output(0)).count();
  const Dim parts = matrices == 1 ? minimum<Dim>(c.threads(), rows) : 1;
  const Dim cost = dim_product(rows / parts * b.columns, b.rows);
  c.parallel_for(matrices * parts, cost, [&](Dim begin, Dim end, int worker) {
    ScratchLayout memory(c.scratch<char>() + worker * thread_bytes);
    const RightMatrix right(b, memory);
    const BlockedQGemm gemm(rows, b.rows, b.columns, memory);
    const PackedLayer layer = with_scales(c, params, right, b.columns);
    for (Dim piece = begin; piece < end; ++piece) {
      const Dim index = piece / parts;
      const i8* matrix = matrix_for<i8>(c.input(1), shape, index);
      pack_int8_panels(matrix, b.rows, b.columns, b.columns, kQuad, right.panels);
      sum_int8_columns(matrix, b.rows, b.columns, b.columns, params.filter_zero_point, right.bias);
      fold_zero_point(c.input(2).as<i32>(), params.input_zero_point, b.columns, right.bias);
      const Range share = {run_start(rows, parts, piece % parts),
                           run_start(rows, parts, piece % parts + 1)};
      gemm.run_dense(layer.from_row(index * rows), matrix_for<i8>(c.input(0), shape, index), share,
                     {0, b.columns});
    }
  });
  return Status::ok;
}

}  // namespace

Status batched_qmatmul_shape(Context& c) {
  const auto params = c.params<QGemmParams>();
  MatMulParams batched{};
  batched.batched = 1;
  Shape& shape = c.output(0).shape;
  FORGE_TRY(product_shape(c, batched, shape));
  FORGE_TRY(check_bias_and_scales(c, shape.back()));
  if (!has_int8_operands(params) || !is_int8_range(range_of(params.output)) ||
      params.output.rounding == Rounding::multiplier_16 || c.input(0).shape.back() == 0) {
    return c.malformed();
  }
  if (c.input(0).shape.is_known() && c.input(1).shape.is_known()) {
    c.reserve_scratch(dim_product(batched_thread_bytes(c), c.threads()));
  }
  return Status::ok;
}

FORGE_KERNEL(BatchedQMatMul, (i8), batched_qmatmul)

}  // namespace forge::rt
