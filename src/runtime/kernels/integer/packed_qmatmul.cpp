// int8 matrix multiplication by one matrix of weights, which the compiler has packed.
#include "runtime/kernel.h"
#include "runtime/kernels/integer/dense_qgemm.h"
#include "runtime/kernels/integer/reference_epilogue.h"
#include "runtime/kernels/matmul/matrices.h"
#include "runtime/platform/cold.h"

namespace forge::rt {
namespace {

Dim rows_of(const Context& c) {
  return c.input(0).shape.count(0, c.input(0).rank() - 1);
}

Status set_packed_qmatmul_shape(Context& c, const PackedSize& b, LayerSize& size) {
  if (b.k < 1 || b.n < 1 || b.n > INT32_MAX - kPanel) return c.malformed();
  FORGE_TRY(require_min_rank(c, c.input(0), 2, "an operand"));
  FORGE_TRY(require_same_k(c, size_of(c.input(0), 0), {b.k, b.n}));
  Shape& shape = c.output(0).shape = c.input(0).shape;
  shape[shape.rank - 1] = b.n;
  size = {panel_count(b.n), whole_quads(b.k)};
  if (shape.is_known()) {
    c.reserve_scratch(dim_product(dense_qgemm_bytes(rows_of(c), b.k, b.n), c.threads()));
  }
  return Status::ok;
}

template <Tiles kTiles>
Status packed_qmatmul(Context& c) {
  const auto params = c.params<QGemmParams>();
  FORGE_TRY(require_tiles(c, params, kTiles));
  PackedLayer layer = layer_at<kTiles>(c, params, 1, params.packed.n);
  use_gemm<kTiles>(layer);
  attach_output(c, 1 + kLayerOperands, layer);
  if (kTiles == Tiles::fixed_point && params.output.rounding == Rounding::float64) {
    round_in_float64(c.input(3).as<f64>(), layer);
  }
  parallel_dense_qgemm(c, layer, c.input(0).as<i8>(), rows_of(c), params.packed.k,
                       c.scratch<char>());
  return Status::ok;
}

Status packed_matmul_integer(Context& c) {
  const auto params = c.params<QGemmParams>();
  const RowZeroPoints settings = {c.input(2).as<i32>(), c.input(3).as<i32>(),
                                  c.input(3).count() == 1 ? 0 : 1};
  PackedLayer layer = layer_of(c, params, c.input(1).as<i8>(), params.packed.n);
  layer.output.data = c.output(0).data;
  store_accumulators(settings, layer);
  if (has_all(c.cpu(), CpuFeatures::avx512_vnni) && params.filter_zero_point == 0) {
    layer.pick_gemm = microkernel::qgemm_sums_block;
  }
  parallel_dense_qgemm(c, layer, c.input(0).as<i8>(), rows_of(c), params.packed.k,
                       c.scratch<char>());
  return Status::ok;
}

}  // namespace

FORGE_BEGIN_COLD

Status packed_qmatmul_shape(Context& c) {
  const auto params = c.params<QGemmParams>();
  LayerSize size = {};
  FORGE_TRY(set_packed_qmatmul_shape(c, params.packed, size));
  FORGE_TRY(check_layer(c, params, 1, size));
  return check_residual(c, params, 1 + kLayerOperands);
}

Status packed_matmul_integer_shape(Context& c) {
  const auto params = c.params<QGemmParams>();
  LayerSize size = {};
  FORGE_TRY(set_packed_qmatmul_shape(c, params.packed, size));
  FORGE_TRY(check_integer_layer(c, params, size));
  return check_zero_points(c, c.input(3), rows_of(c));
}

FORGE_END_COLD

FORGE_KERNEL(PackedQMatMul, (i8), packed_qmatmul<Tiles::fixed_point>)
FORGE_KERNEL(PackedQLinearMatMul, (i8), packed_qmatmul<Tiles::float32>)
FORGE_KERNEL(PackedMatMulInteger, (i8), packed_matmul_integer)

}  // namespace forge::rt
