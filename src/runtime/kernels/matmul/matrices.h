#pragma once

#include "runtime/kernels/common/broadcast.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/params/matmul_conv_params.h"

// The operands of a matrix multiplication, whose last two axes are the matrices.
namespace forge::rt {

struct MatrixSize {
  Dim rows;
  Dim columns;
};

inline MatrixSize size_of(const Tensor& matrices, int32_t transposed) {
  const Dim rows = matrices.shape[matrices.rank() - 2];
  const Dim columns = matrices.shape.back();
  return transposed != 0 ? MatrixSize{columns, rows} : MatrixSize{rows, columns};
}

// The shape of the batch, followed by these sizes.
inline Shape batch_of(const Tensor& matrices, std::initializer_list<Dim> sizes = {}) {
  Shape shape;
  shape.append(matrices.shape, 0, matrices.rank() - 2);
  for (const Dim size : sizes) shape.push(size);
  return shape;
}

inline Status require_matrices(Context& c, const Tensor& operand, const MatMulParams& params) {
  if (params.batched != 0) return require_min_rank(c, operand, 2, "an operand");
  return c.require_rank(operand, 2, "an operand");
}

inline Status require_same_k(Context& c, MatrixSize a, MatrixSize b) {
  if (may_equal(a.columns, b.rows)) return Status::ok;
  return c.fail("cannot multiply a matrix of {} by one of {}",
                {Shape{a.rows, a.columns}, Shape{b.rows, b.columns}});
}

// The operand's matrix that goes into matrix `index` of the output.
template <typename T>
const T* matrix_for(const Tensor& operand, const Shape& output, Dim index) {
  const Shape& shape = operand.shape;
  Dim step = shape.count(shape.rank - 2, shape.rank);
  const T* matrix = operand.as<T>();
  for (int back = 3; back <= shape.rank; ++back) {
    const Dim size = shape[shape.rank - back];
    if (size != 1) matrix += index % size * step;
    index /= output[output.rank - back];
    step *= size;
  }
  return matrix;
}

// Of inputs 0 and 1.
inline Status product_shape(Context& c, const MatMulParams& params, Shape& shape) {
  FORGE_TRY(require_matrices(c, c.input(0), params));
  FORGE_TRY(require_matrices(c, c.input(1), params));
  const MatrixSize a = size_of(c.input(0), params.transpose_a);
  const MatrixSize b = size_of(c.input(1), params.transpose_b);
  FORGE_TRY(require_same_k(c, a, b));
  shape = batch_of(c.input(0));
  if (!broadcast_into(shape, batch_of(c.input(1)))) {
    return c.fail("the batches of {} and {} do not broadcast together",
                  {c.input(0).shape, c.input(1).shape});
  }
  shape.push(a.rows);
  shape.push(b.columns);
  return Status::ok;
}

}  // namespace forge::rt
