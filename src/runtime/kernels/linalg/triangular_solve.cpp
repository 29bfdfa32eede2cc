// TriangularSolve(matrices, right-hand sides), whose batches broadcast. As in TensorFlow, a zero on
// the diagonal gives infinities or NaN.
#include "runtime/kernels/common/broadcast.h"
#include "runtime/kernels/linalg/products.h"
#include "runtime/params/linalg_params.h"

namespace forge::rt {
namespace linalg {
namespace {

// The operand's matrix that goes into one of the result's.
Dim broadcast_source(const Shape& operand, const Shape& result, Dim index) {
  Dim source = 0;
  Dim stride = 1;
  for (int from_end = 3; from_end <= operand.rank; ++from_end) {
    const Dim size = operand[operand.rank - from_end];
    source += index % size * stride;
    stride *= size;
    index /= result[result.rank - from_end];
  }
  return source;
}

template <typename T>
Status triangular_solve(Context& c) {
  const auto params = c.params<SolveParams>();
  return for_each_matrix(c, c.output(0), [&](Dim index, int) {
    const auto operand = [&](int i) {
      return input_matrix<T>(c, i, broadcast_source(c.input(i).shape, c.output(0).shape, index));
    };
    const Matrix<T> x = output_matrix<T>(c, 0, index);
    x.copy(operand(1));
    solve_triangular(c.cpu(), operand(0), {params.lower != 0, params.transposes != 0}, x);
  });
}

}  // namespace
}  // namespace linalg

Status triangular_solve_shape(Context& c) {
  const Tensor& sides = c.input(1);
  FORGE_TRY(linalg::require_square(c));
  FORGE_TRY(require_min_rank(c, sides, 2, "the right-hand sides"));
  Shape shape = batch_of(c.input(0));
  if (!broadcast_into(shape, batch_of(sides)) ||
      !may_equal(c.input(0).shape.back(), linalg::row_count(sides))) {
    return c.fail("matrices of shape {} do not fit right-hand sides of shape {}",
                  {c.input(0).shape, sides.shape});
  }
  shape.append(sides.shape, sides.rank() - 2, sides.rank());
  c.output(0).shape = shape;
  return Status::ok;
}

FORGE_KERNEL(TriangularSolve, (f32, f64), linalg::triangular_solve<T>)

}  // namespace forge::rt
