// The eigenvalues of symmetric matrices in rising order, and their vectors as columns: Householder
// reduction to a tridiagonal matrix, then QR iteration with Wilkinson's shift (Golub and Van Loan,
// "Matrix Computations", 8.3). It reads only the lower triangles.
#include "runtime/kernels/linalg/householder.h"
#include "runtime/kernels/linalg/rotation.h"
#include "runtime/params/linalg_params.h"

namespace forge::rt {
namespace linalg {
namespace {

// One implicit step on the rows [first, last], which chases a bulge down the diagonal.
template <typename T>
void step_tridiagonal(CpuFeatures cpu, T* diagonal, T* beside, Dim first, Dim last,
                      const Matrix<T>& basis) {
  T x = diagonal[first] - wilkinson_shift(diagonal[last - 1], beside[last - 1], diagonal[last]);
  T bulge = beside[first];
  for (Dim k = first; k < last && bulge != 0; ++k) {
    const auto rotation = Rotation<T>::givens(x, bulge);
    if (k > first) rotation.apply(beside[k - 1], bulge);
    T below = beside[k];
    rotation.apply(diagonal[k], below);
    rotation.apply(beside[k], diagonal[k + 1]);
    rotation.apply(diagonal[k], beside[k]);
    rotation.apply(below, diagonal[k + 1]);
    x = beside[k];
    bulge = 0;
    if (k + 1 < last) rotation.apply(bulge, beside[k + 1]);
    rotation.apply_to_rows(cpu, basis, k, k + 1);
  }
}

// For a matrix whose elements were at most 1.
template <typename T>
bool diagonalise_tridiagonal(CpuFeatures cpu, T* diagonal, T* beside, const Matrix<T>& basis) {
  const auto is_decoupled = [&](Dim i) {
    const T scaled = beside[i] / kEpsilon<T>;
    if (scaled * scaled <= std::fabs(diagonal[i]) + std::fabs(diagonal[i + 1])) beside[i] = 0;
    return beside[i] == 0;
  };
  Dim steps_left = kMaxStepsPerValue * basis.rows;
  for (Dim last = basis.rows - 1; last > 0;) {
    Dim first = last;
    while (first > 0 && !is_decoupled(first - 1)) --first;
    if (first == last) {
      --last;
    } else if (steps_left-- > 0) {
      step_tridiagonal(cpu, diagonal, beside, first, last, basis);
    } else {
      return false;
    }
  }
  return true;
}

template <typename T>
Status symmetric_eig(Context& c) {
  const Dim n = row_count(c.input(0));
  const bool has_vectors = c.params<DecompositionParams>().values_only == 0;
  Scratch<T> matrices;
  Scratch<T> bases;
  Scratch<T> vectors;
  FORGE_TRY(matrices.allocate(c, n, n));
  FORGE_TRY(bases.allocate(c, n, has_vectors ? n : 0));
  FORGE_TRY(vectors.allocate(c, 1, n));
  return for_each_matrix(c, c.input(0), kNoEigenvalues, [&](Dim index, int worker) {
    const Matrix<const T> input = input_matrix<T>(c, 0, index);
    const Matrix<T> a = matrices.of(worker);
    const Matrix<T> basis = bases.of(worker);
    T* values = c.output(0).as<T>() + index * n;
    T* beside = vectors.of(worker).data;
    a.assign([&](Dim i, Dim j) { return input[std::max(i, j)][std::min(i, j)]; });
    const T scale = normalise(a);
    if (!std::isfinite(scale)) return false;
    reduce_to_hessenberg(c.cpu(), a, basis, beside, /*is_symmetric=*/true);
    for (Dim i = 0; i < n; ++i) values[i] = a[i][i];
    for (Dim i = 1; i < n; ++i) beside[i - 1] = a[i][i - 1];
    if (!diagonalise_tridiagonal(c.cpu(), values, beside, basis)) return false;
    for (Dim i = 0; i < n; ++i) values[i] *= scale;
    sort_values(
        values, n, [](T x, T y) { return x < y; }, [&](Dim i, Dim j) { basis.swap_rows(i, j); });
    if (has_vectors) output_matrix<T>(c, 1, index).copy(basis, /*transposes=*/true);
    return true;
  });
}

}  // namespace
}  // namespace linalg

FORGE_KERNEL(SymmetricEig, (f32, f64), linalg::symmetric_eig<T>)

}  // namespace forge::rt
