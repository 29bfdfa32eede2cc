// TridiagonalSolve(diagonals, right-hand sides) by Gaussian elimination. A system is three rows:
// the diagonal above the main one, that, and the one below. The first's last element and the
// third's first are unused. As in TensorFlow, a zero pivot gives NaN.
#include "runtime/kernels/linalg/matrix.h"
#include "runtime/params/linalg_params.h"

namespace forge::rt {
namespace linalg {
namespace {

// Row i of `u` gets the upper triangle's elements in columns i, i + 1 and i + 2.
template <typename T>
bool solve_tridiagonal(const Matrix<const T>& diagonals, bool pivots, const Matrix<T>& u,
                       const Matrix<T>& x) {
  const Dim n = x.rows;
  const auto above = [&](Dim i) { return i + 1 < n ? diagonals[0][i] : T{0}; };
  T current[3] = {diagonals[1][0], above(0), 0};
  for (Dim i = 0; i + 1 < n; ++i) {
    T next[3] = {diagonals[2][i + 1], diagonals[1][i + 1], above(i + 1)};
    if (pivots && std::fabs(current[0]) < std::fabs(next[0])) {
      std::swap(current, next);
      x.swap_rows(i, i + 1);
    }
    if (current[0] == 0) return false;
    std::copy_n(current, 3, u[i]);
    const T factor = next[0] / current[0];
    add_scaled(x[i], -factor, x.columns, x[i + 1]);
    current[0] = next[1] - factor * u[i][1];
    current[1] = next[2] - factor * u[i][2];
    current[2] = 0;
  }
  if (current[0] == 0) return false;
  u[n - 1][0] = current[0];
  for (Dim i = n - 1; i >= 0; --i) {
    for (Dim k = 1; k <= 2 && i + k < n; ++k) add_scaled(x[i + k], -u[i][k], x.columns, x[i]);
    for (Dim j = 0; j < x.columns; ++j) x[i][j] /= u[i][0];
  }
  return true;
}

template <typename T>
Status tridiagonal_solve(Context& c) {
  const bool pivots = c.params<TridiagonalParams>().pivots != 0;
  Scratch<T> upper;
  FORGE_TRY(upper.allocate(c, c.input(0).shape.back(), 3));
  return for_each_matrix(c, c.output(0), [&](Dim index, int worker) {
    const Matrix<T> x = output_matrix<T>(c, 0, index);
    x.copy(input_matrix<T>(c, 1, index));
    if (!solve_tridiagonal(input_matrix<T>(c, 0, index), pivots, upper.of(worker), x)) {
      x.fill(std::numeric_limits<T>::quiet_NaN());
    }
  });
}

}  // namespace
}  // namespace linalg

Status tridiagonal_solve_shape(Context& c) {
  const Tensor& diagonals = c.input(0);
  FORGE_TRY(linalg::require_matrices(c));
  const Dim size = diagonals.shape.back();
  FORGE_TRY(require_shape(c, diagonals, batch_of(diagonals, {3, size}), "the diagonals"));
  c.output(0).shape = c.input(1).shape;
  return linalg::require_right_hand_sides(c, size);
}

FORGE_KERNEL(TridiagonalSolve, (f32, f64), linalg::tridiagonal_solve<T>)

}  // namespace forge::rt
