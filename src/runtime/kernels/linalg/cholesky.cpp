// Cholesky decomposition, and least squares by the normal equations.
#include "runtime/kernels/linalg/products.h"

namespace forge::rt {
namespace linalg {
namespace {

// Replaces the upper triangle of a symmetric matrix by U, whose transpose times itself is the
// matrix. False unless that is positive definite. A NaN spreads instead. It spoils the lower
// triangle.
template <typename T>
bool factor_cholesky(CpuFeatures cpu, const Matrix<T>& a) {
  if (a.rows > kLeafSize) {
    const Dim half = a.rows / 2;
    const Matrix<T> beside = a.from(0, half).corner(half, a.rows - half);
    if (!factor_cholesky(cpu, a.corner(half, half))) return false;
    solve_triangular(cpu, a, {/*is_lower=*/false, /*is_transposed=*/true}, beside);
    multiply(cpu, transposed(beside), beside, Into::subtract, a.from(half, half));
    return factor_cholesky(cpu, a.from(half, half));
  }
  for (Dim k = 0; k < a.rows; ++k) {
    if (a[k][k] <= 0) return false;
    const T root = a[k][k] = std::sqrt(a[k][k]);
    for (Dim j = k + 1; j < a.rows; ++j) a[k][j] /= root;
    for (Dim i = k + 1; i < a.rows; ++i) add_scaled(a[k] + i, -a[k][i], a.rows - i, a[i] + i);
  }
  return true;
}

// Reads and gives lower triangles. As in TensorFlow, one that is not positive definite gives NaN.
template <typename T>
Status cholesky(Context& c) {
  return for_each_matrix(c, c.input(0), [&](Dim index, int) {
    const Matrix<T> a = output_matrix<T>(c, 0, index);
    a.copy(input_matrix<T>(c, 0, index), /*transposes=*/true);
    if (!factor_cholesky(c.cpu(), a)) a.fill(std::numeric_limits<T>::quiet_NaN());
    for (Dim i = 0; i < a.rows; ++i) {
      for (Dim j = 0; j < i; ++j) a[i][j] = std::exchange(a[j][i], T{0});
    }
  });
}

// Replaces x by the solutions for the Gram matrix of tall's columns, plus a multiple of the
// identity.
template <typename T, typename Source>
bool solve_gram(CpuFeatures cpu, const Matrix<Source>& tall, T regulariser, const Matrix<T>& gram,
                const Matrix<T>& x) {
  multiply(cpu, transposed(tall), tall, Into::replace, gram);
  for (Dim i = 0; regulariser > 0 && i < gram.rows; ++i) gram[i][i] += regulariser;
  if (!factor_cholesky(cpu, gram)) return false;
  solve_triangular(cpu, gram, {/*is_lower=*/false, /*is_transposed=*/true}, x);
  solve_triangular(cpu, gram, {/*is_lower=*/false}, x);
  return true;
}

// RidgeSolve(matrices, right-hand sides, the weight of the solution's squared norm)
template <typename T>
Status ridge_solve(Context& c) {
  FORGE_TRY(require_single(c, c.input(2), "the regulariser"));
  const T regulariser = *c.input(2).as<T>();
  if (regulariser < 0) return c.fail("the regulariser is negative");
  const Dim rows = row_count(c.input(0));
  const Dim columns = c.input(0).shape.back();
  const bool is_wide = rows < columns;
  Scratch<T> gram;
  Scratch<T> tall;
  Scratch<T> weights;  // of a wide matrix's rows, which add up to the solution
  FORGE_TRY(gram.allocate(c, std::min(rows, columns), std::min(rows, columns)));
  FORGE_TRY(tall.allocate(c, is_wide ? columns : 0, rows));
  FORGE_TRY(weights.allocate(c, is_wide ? rows : 0, c.input(1).shape.back()));
  const char* failure = "a matrix is rank deficient; use a regulariser, or fast=False";
  return for_each_matrix(c, c.input(0), failure, [&](Dim index, int worker) {
    const Matrix<const T> a = input_matrix<T>(c, 0, index);
    const Matrix<T> x = output_matrix<T>(c, 0, index);
    if (!is_wide) {
      multiply(c.cpu(), transposed(a), input_matrix<T>(c, 1, index), Into::replace, x);
      return solve_gram(c.cpu(), a, regulariser, gram.of(worker), x);
    }
    const Matrix<T> y = weights.of(worker);
    y.copy(input_matrix<T>(c, 1, index));
    tall.of(worker).copy(a, /*transposes=*/true);
    const bool is_solved = solve_gram(c.cpu(), tall.of(worker), regulariser, gram.of(worker), y);
    multiply(c.cpu(), transposed(a), y, Into::replace, x);
    return is_solved;
  });
}

}  // namespace
}  // namespace linalg

FORGE_KERNEL(Cholesky, (f32, f64), linalg::cholesky<T>)
FORGE_KERNEL(RidgeSolve, (f32, f64), linalg::ridge_solve<T>)

}  // namespace forge::rt
