// An ActivatedMatMul whose weights are compact.
#include "runtime/kernel.h"
#include "runtime/kernels/matmul/activator.h"
#include "runtime/kernels/matmul/compact_gemm.h"
#include "runtime/kernels/matmul/dense_gemm.h"
#include "runtime/kernels/matmul/matrices.h"

namespace forge::rt {
namespace {

Status compact_matmul(Context& c) {
  const auto params = c.params<MatMulParams>();
  const Dim n_size = params.packed.n;
  CompactMatrix weights{};
  FORGE_TRY(read_compact_panels(c, c.input(1), params.packed.k, n_size, weights));
  const FunctionActivator activator(c.cpu(), params.activation);
  Gemm gemm = dense_gemm(c.input(0).as<f32>(), weights.k_size, nullptr, nullptr, n_size);
  gemm.output = output_with_epilogue(c, 2, params.clamp, activator.or_null());
  const Dim rows = c.output(0).count() / n_size;
  if (c.uses_reference()) {
    reference_compact_gemm(gemm, weights, {0, rows}, n_size, c.scratch<float>());
    reference_epilogue(gemm.output, rows * n_size);
  } else {
    parallel_compact_gemm(c, gemm, weights, rows, {0, n_size}, c.scratch<float>());
  }
  return Status::ok;
}

}  // namespace

Status compact_matmul_shape(Context& c) {
  const auto params = c.params<MatMulParams>();
  const MatrixSize b{params.packed.k, params.packed.n};
  if (b.rows <= 0 || b.columns <= 0) return c.malformed();
  FORGE_TRY(require_matrices(c, c.input(0), params));
  FORGE_TRY(require_same_k(c, size_of(c.input(0), 0), b));
  FORGE_TRY(require_packed_bias(c, b.columns));
  Shape shape = c.input(0).shape;
  if (c.uses_reference() || shape.count(0, shape.rank - 1) > kMaxGemvRows) {
    c.reserve_scratch(dim_product(compact_gemm_floats(b.rows), c.threads() * sizeof(float)));
  }
  shape[shape.rank - 1] = b.columns;
  return set_shape_with_epilogue(c, 2, shape);
}

FORGE_KERNEL(CompactMatMul, (f32), compact_matmul, overwrites(3))

}  // namespace forge::rt
