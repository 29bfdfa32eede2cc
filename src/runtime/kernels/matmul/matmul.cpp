// Matrix multiplication in float32. PackedMatMul has one matrix of weights that PackPanels has laid
// out, and BatchedMatMul lays out its own as it runs.
#include "runtime/kernel.h"
#include "runtime/kernels/matmul/activator.h"
#include "runtime/kernels/matmul/blocking.h"
#include "runtime/kernels/matmul/matrices.h"
#include "runtime/kernels/matmul/packing.h"
#include "runtime/platform/cold.h"

namespace forge::rt {
namespace {

template <typename T, typename Weights>
void multiply_row(const T* row, Dim step, MatrixSize b, const Weights& weight, T* sums) {
  for (Dim n = 0; n < b.columns; ++n) sums[n] = T{};
  for (Dim k = 0; k < b.rows; ++k) {
    const T value = row[k * step];
    for (Dim n = 0; n < b.columns; ++n) sums[n] = add(sums[n], multiply(value, weight(k, n)));
  }
}

template <typename T>
Status matmul(Context& c) {
  const auto params = c.params<MatMulParams>();
  const MatrixSize a = size_of(c.input(0), params.transpose_a);
  const MatrixSize b = size_of(c.input(1), params.transpose_b);
  const MatrixSize a_steps =
      params.transpose_a != 0 ? MatrixSize{1, a.rows} : MatrixSize{a.columns, 1};
  const MatrixSize b_steps =
      params.transpose_b != 0 ? MatrixSize{1, b.rows} : MatrixSize{b.columns, 1};
  Tensor& y = c.output(0);
  c.parallel_for(y.count() / b.columns, b.rows * b.columns, [&](Dim begin, Dim end, int) {
    for (Dim row = begin; row < end; ++row) {
      const T* left = matrix_for<T>(c.input(0), y.shape, row / a.rows);
      const T* right = matrix_for<T>(c.input(1), y.shape, row / a.rows);
      const auto weight = [=](Dim k, Dim n) {
        return right[k * b_steps.rows + n * b_steps.columns];
      };
      multiply_row(left + row % a.rows * a_steps.rows, a_steps.columns, b, weight,
                   y.as<T>() + row * b.columns);
    }
  });
  apply_epilogue<T>(c, 2, params);
  return Status::ok;
}

Status multiply_packed(Context& c, const Activator* activator) {
  const auto params = c.params<MatMulParams>();
  const MatrixSize b{params.packed.k, params.packed.n};
  const Gemm gemm{
      nullptr, c.input(0).as<f32>(), 1,
      b.rows,  c.input(1).as<f32>(), output_with_epilogue(c, 2, params.clamp, activator)};
  const Dim rows = c.output(0).count() / b.columns;
  if (c.uses_reference()) {
    for (Dim row = 0; row < rows; ++row) {
      multiply_row(gemm.matrix + row * b.rows, 1, b, PackedWeights{gemm.panels, b.rows},
                   gemm.output.data + row * b.columns);
    }
    reference_epilogue(gemm.output, rows * b.columns);
  } else {
    parallel_gemm(c, gemm, rows, {0, b.columns});
  }
  return Status::ok;
}

Status packed_matmul(Context& c) {
  return multiply_packed(c, nullptr);
}

// A kernel of its own, because the activations are a good part of a small library.
Status activated_matmul(Context& c) {
  const FunctionActivator activator(c.cpu(), c.params<MatMulParams>().activation);
  return multiply_packed(c, activator.or_null());
}

Status batched_matmul(Context& c) {
  if (c.uses_reference()) return matmul<f32>(c);
  const auto params = c.params<MatMulParams>();
  const MatrixSize a = size_of(c.input(0), 0);
  const MatrixSize b = size_of(c.input(1), params.transpose_b);
  const Shape& shape = c.output(0).shape;
  const auto prepare = [&](Dim index, int worker) {
    float* panels = c.scratch<f32>() + worker * packed_shape(b.rows, b.columns).count();
    pack_panels(matrix_for<f32>(c.input(1), shape, index), b.rows, b.columns,
                params.transpose_b != 0, panels);
    Output output = output_with_epilogue(c, 2, params.clamp);
    output.data += index * a.rows * b.columns;
    return Gemm{nullptr, matrix_for<f32>(c.input(0), shape, index), 1, b.rows, panels, output};
  };
  const Dim batch_size = batch_of(c.output(0)).count();
  if (batch_size == 1) {
    parallel_gemm(c, prepare(0, 0), a.rows, {0, b.columns});
    return Status::ok;
  }
  const Dim cost = dim_product(a.rows * b.columns, b.rows);
  c.parallel_for(batch_size, cost, [&](Dim begin, Dim end, int worker) {
    for (Dim index = begin; index < end; ++index) {
      blocked_gemm(c.cpu(), prepare(index, worker), {0, a.rows}, {0, b.columns}, worker);
    }
  });
  return Status::ok;
}

}  // namespace

FORGE_BEGIN_COLD

Status packed_matmul_shape(Context& c) {
  const auto params = c.params<MatMulParams>();
  const MatrixSize b{params.packed.k, params.packed.n};
  FORGE_TRY(require_matrices(c, c.input(0), params));
  FORGE_TRY(require_same_k(c, size_of(c.input(0), 0), b));
  FORGE_TRY(require_packed(c, b.rows, b.columns));
  Shape shape = c.input(0).shape;
  shape[shape.rank - 1] = b.columns;
  return set_shape_with_epilogue(c, 2, shape);
}

FORGE_END_COLD

// Each worker packs its own matrices, unless there is only one GEMM for all to share.
Status batched_matmul_shape(Context& c) {
  const auto params = c.params<MatMulParams>();
  FORGE_TRY(matmul_shape(c));
  if (params.transpose_a != 0 || c.input_count() != 2) return c.malformed();
  const MatrixSize b = size_of(c.input(1), params.transpose_b);
  const Dim workers = batch_of(c.output(0)).count() == 1 ? 1 : c.threads();
  c.reserve_scratch(dim_product(packed_shape(b.rows, b.columns).count(), workers * sizeof(float)));
  return Status::ok;
}

FORGE_KERNEL(PackedMatMul, (f32), packed_matmul, overwrites(3))
FORGE_KERNEL(ActivatedMatMul, (f32), activated_matmul)
FORGE_KERNEL(BatchedMatMul, (f32), batched_matmul)

}  // namespace forge::rt
