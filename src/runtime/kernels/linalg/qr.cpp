// QR decomposition, and least squares by a complete orthogonal decomposition.
#include "runtime/kernels/linalg/householder.h"
#include "runtime/params/linalg_params.h"

namespace forge::rt {
namespace linalg {
namespace {

template <typename T>
Status qr(Context& c) {
  const Dim rows = row_count(c.input(0));
  const Dim columns = c.input(0).shape.back();
  Scratch<T> factors;
  Scratch<T> vectors;
  FORGE_TRY(factors.allocate(c, rows, columns));
  FORGE_TRY(vectors.allocate(c, 2, std::max(rows, columns)));
  return for_each_matrix(c, c.input(0), [&](Dim index, int worker) {
    const QrFactors<T> qr{c.cpu(), factors.of(worker), vectors.of(worker)[0],
                          vectors.of(worker)[1]};
    qr.a.copy(input_matrix<T>(c, 0, index));
    qr.factor();
    const Matrix<T> q = output_matrix<T>(c, 0, index);
    q.set_identity();
    qr.apply_q(q, /*is_identity=*/true);
    output_matrix<T>(c, 1, index).assign([&](Dim i, Dim j) { return qr.r(i, j); });
  });
}

// Of a decomposition with pivoting. A NaN counts, so that it shows in the result.
template <typename T>
Dim numerical_rank(const QrFactors<T>& qr) {
  Dim rank = 0;
  const T share = kEpsilon<T> * static_cast<T>(qr.size());
  while (rank < qr.size() && !(std::fabs(qr.a[rank][rank]) <= share * std::fabs(qr.a[0][0])))
    ++rank;
  return rank;
}

// LeastSquares(matrices, right-hand sides) gives the shortest of the best solutions. QR with
// pivoting leaves a system of full rank, which may be wide, and the QR of its transpose solves
// that.
template <typename T>
Status least_squares(Context& c) {
  const Dim rows = row_count(c.input(0));
  const Dim columns = c.input(0).shape.back();
  const Dim sides = c.input(1).shape.back();
  Scratch<T> factors;
  Scratch<T> wide_factors;
  Scratch<T> solutions;
  Scratch<T> vectors;
  Scratch<Dim> orders;
  FORGE_TRY(factors.allocate(c, rows, columns));
  FORGE_TRY(wide_factors.allocate(c, columns, std::min(rows, columns)));
  FORGE_TRY(solutions.allocate(c, std::max(rows, columns), sides));
  FORGE_TRY(vectors.allocate(c, 2, std::max(columns, sides)));
  FORGE_TRY(orders.allocate(c, 1, columns));
  return for_each_matrix(c, c.input(0), [&](Dim index, int worker) {
    const QrFactors<T> qr{c.cpu(), factors.of(worker), vectors.of(worker)[0],
                          vectors.of(worker)[1]};
    const Matrix<T> y = solutions.of(worker);
    Dim* order = orders.of(worker).data;
    qr.a.copy(input_matrix<T>(c, 0, index));
    qr.factor(order);
    y.corner(rows, sides).copy(input_matrix<T>(c, 1, index));
    qr.apply_transposed_q(y.corner(rows, sides));

    const Dim rank = numerical_rank(qr);
    const QrFactors<T> wide{c.cpu(), wide_factors.of(worker).corner(columns, rank), qr.taus,
                            qr.work};
    wide.a.assign([&](Dim i, Dim j) { return qr.r(j, i); });
    wide.factor();
    solve_triangular(c.cpu(), wide.a, {/*is_lower=*/false, /*is_transposed=*/true},
                     y.corner(rank, sides));
    y.from(rank, 0).fill(0);
    wide.apply_q(y.corner(columns, sides));
    const Matrix<T> x = output_matrix<T>(c, 0, index);
    for (Dim i = 0; i < columns; ++i) std::copy_n(y[i], sides, x[order[i]]);
  });
}

}  // namespace
}  // namespace linalg

Status qr_shape(Context& c) {
  FORGE_TRY(linalg::require_matrices(c));
  const Dim rows = linalg::row_count(c.input(0));
  const Dim columns = c.input(0).shape.back();
  const bool is_full = c.params<DecompositionParams>().full_matrices != 0;
  const Dim inner = is_full ? rows : linalg::smaller_dim(rows, columns);
  c.output(0).shape = batch_of(c.input(0), {rows, inner});
  c.output(1).shape = batch_of(c.input(0), {inner, columns});
  return Status::ok;
}

FORGE_KERNEL(Qr, (f32, f64), linalg::qr<T>)
FORGE_KERNEL(LeastSquares, (f32, f64), linalg::least_squares<T>)

}  // namespace forge::rt
