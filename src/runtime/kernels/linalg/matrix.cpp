// The shape checks, and the shape rules that kernels of several files have.
#include "runtime/kernels/linalg/matrix.h"

#include "runtime/params/linalg_params.h"

namespace forge::rt {

Status linalg::require_matrices(Context& c) {
  return require_min_rank(c, c.input(0), 2, "a matrix");
}

Status linalg::require_square(Context& c) {
  FORGE_TRY(require_matrices(c));
  if (may_equal(row_count(c.input(0)), c.input(0).shape.back())) return Status::ok;
  return c.fail("the matrices must be square, but have shape {}", {c.input(0).shape});
}

Status linalg::require_right_hand_sides(Context& c, Dim rows) {
  FORGE_TRY(require_min_rank(c, c.input(1), 2, "the right-hand sides"));
  return require_shape(c, c.input(1), batch_of(c.input(0), {rows, c.input(1).shape.back()}),
                       "the right-hand sides");
}

Dim linalg::smaller_dim(Dim a, Dim b) {
  return a == b || (is_known(a) && is_known(b)) ? std::min(a, b) : kFreeDim;
}

Status square_matrix_shape(Context& c) {
  FORGE_TRY(linalg::require_square(c));
  return same_shape(c);
}

Status least_squares_shape(Context& c) {
  FORGE_TRY(linalg::require_matrices(c));
  FORGE_TRY(linalg::require_right_hand_sides(c, linalg::row_count(c.input(0))));
  c.output(0).shape = batch_of(c.input(0), {c.input(0).shape.back(), c.input(1).shape.back()});
  return Status::ok;
}

// The first half of the outputs are for the values, and the second for the vectors.
Status eig_shape(Context& c) {
  FORGE_TRY(linalg::require_square(c));
  const Shape values = batch_of(c.input(0), {c.input(0).shape.back()});
  const Shape vectors =
      c.params<DecompositionParams>().values_only != 0 ? Shape{0} : c.input(0).shape;
  for (int i = 0; i < c.output_count(); ++i) {
    c.output(i).shape = i < c.output_count() / 2 ? values : vectors;
  }
  return Status::ok;
}

}  // namespace forge::rt
