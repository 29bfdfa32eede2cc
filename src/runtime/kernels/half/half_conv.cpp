// PackedConv and PackedMatMul in float16.
#include "runtime/kernel.h"
#include "runtime/kernels/conv/packed_conv.h"
#include "runtime/kernels/half/half_layer.h"
#include "runtime/kernels/matmul/epilogue.h"
#include "runtime/kernels/matmul/matrices.h"
#include "runtime/kernels/matmul/packing.h"
#include "runtime/kernels/matmul/sharing.h"

namespace forge::rt {
namespace {

Status half_conv(Context& c) {
  ConvSize size;
  FORGE_TRY(resolve_packed(c, size));
  return convolve_halves_directly(c, size);
}

Status half_matmul(Context& c) {
  const auto params = c.params<MatMulParams>();
  const HalfLayer layer = half_layer(c, params.clamp, params.activation);
  const Dim k = params.packed.k;
  OverflowWatch watch(c.cpu());
  share_gemm(c, c.output(0).count() / params.packed.n, {0, params.packed.n}, k, kHalfLanes,
             [&](Range rows, Range columns, int) {
               watch.run([&] {
                 multiply_halves(layer, c.input(0).as<f16>() + rows.begin * k, k,
                                 rows.end - rows.begin, columns,
                                 halves_from(layer.output, rows.begin));
               });
             });
  return watch.status(c);
}

}  // namespace

Status half_conv_shape(Context& c) {
  ConvSize size;
  FORGE_TRY(set_half_conv_shape(c, size));
  if (c.input(0).shape.is_known()) {
    c.reserve_scratch(dim_product(half_patch_bytes(size), c.threads()));
  }
  return Status::ok;
}

Status half_matmul_shape(Context& c) {
  const auto params = c.params<MatMulParams>();
  const MatrixSize b{params.packed.k, params.packed.n};
  FORGE_TRY(require_matrices(c, c.input(0), params));
  FORGE_TRY(require_same_k(c, size_of(c.input(0), 0), b));
  FORGE_TRY(require_packed(c, b.rows, b.columns));
  Shape shape = c.input(0).shape;
  shape[shape.rank - 1] = b.columns;
  return set_shape_with_epilogue(c, 2, shape);
}

FORGE_KERNEL(HalfConv, (f16), half_step<half_conv>, kUsesLibm)
FORGE_KERNEL(HalfMatMul, (f16), half_step<half_matmul>, kUsesLibm)

}  // namespace forge::rt
