// The eigenvalues of real matrices, and their unit vectors as columns, each as real and imaginary
// parts. The values are in the order of the Schur form, and back substitution finds the vectors.
#include "runtime/kernels/linalg/real_schur.h"
#include "runtime/params/linalg_params.h"

namespace forge::rt {
namespace linalg {
namespace {

// The standard one would call the compiler's support library.
template <typename T>
struct Complex {
  T re = 0;
  T im = 0;

  Complex operator+(Complex z) const { return {re + z.re, im + z.im}; }
  Complex operator-(Complex z) const { return {re - z.re, im - z.im}; }
  Complex operator*(Complex z) const { return {re * z.re - im * z.im, re * z.im + im * z.re}; }
  Complex operator*(T x) const { return {re * x, im * x}; }
  Complex operator/(T x) const { return {re / x, im / x}; }
  T abs() const { return hypotenuse(re, im); }
};

// A divisor of zero, which a repeated eigenvalue makes, counts as a tiny one.
template <typename T>
Complex<T> divide(Complex<T> z, Complex<T> divisor) {
  const T size = divisor.abs();
  if (size < kEpsilon<T> * kEpsilon<T>) return z / kEpsilon<T>;
  return z * Complex<T>{divisor.re / size, -divisor.im / size} / size;
}

// Of a pair, the first has the positive imaginary part.
template <typename T>
Complex<T> eigenvalue(const RealSchur<T>& schur, Dim k) {
  const Dim last = schur.ends_pair(k + 1) ? k + 1 : k;
  if (!schur.ends_pair(last)) return {schur.a[k][k]};
  const T root = std::sqrt(-schur.discriminant(last));
  return {schur.a[last][last] + schur.half_gap(last), k < last ? root : -root};
}

// Sets `x` to eigenvector k in the Schur basis. Gives the number of elements that are not zero.
template <typename T>
Dim solve_eigenvector(const RealSchur<T>& schur, Dim k, Complex<T>* x) {
  const Matrix<T>& a = schur.a;
  const Complex<T> value = eigenvalue(schur, k);
  const auto gap = [&](Dim i) { return value - Complex<T>{a[i][i]}; };
  const Dim last = schur.ends_pair(k + 1) ? k + 1 : k;
  Dim known = last;  // the first element that is
  x[last] = {1};
  if (schur.ends_pair(last)) {
    x[last] = {0, k < last ? T{1} : T{-1}};
    x[--known] = gap(last) * x[last] / a[last][last - 1];
  }
  const auto known_part = [&](Dim i) {
    Complex<T> sum;
    for (Dim j = known; j <= last; ++j) sum = sum + x[j] * a[i][j];
    return sum;
  };
  while (known > 0) {
    const Dim i = known - 1;
    const Complex<T> lower = known_part(i);
    if (schur.ends_pair(i)) {
      const Complex<T> upper = known_part(i - 1);
      const Complex<T> determinant = gap(i - 1) * gap(i) - Complex<T>{a[i - 1][i] * a[i][i - 1]};
      x[--known] = divide(gap(i - 1) * lower + upper * a[i][i - 1], determinant);
      x[--known] = divide(gap(i) * upper + lower * a[i - 1][i], determinant);
    } else {
      x[--known] = divide(lower, gap(i));
    }
    // Repeated eigenvalues would make the elements overflow.
    const T size = std::max(x[known].abs(), x[i].abs());
    for (Dim j = known; size > 1 && j <= last; ++j) x[j] = x[j] / size;
  }
  return last + 1;
}

// Sets column k of both parts to the unit vector along a sum of the basis's rows.
template <typename T>
void give_eigenvector(const Matrix<T>& basis, const Complex<T>* weights, Dim k, const Matrix<T>& re,
                      const Matrix<T>& im, Complex<T>* sum) {
  std::fill_n(sum, basis.columns, Complex<T>{});
  for (Dim i = 0; i < basis.rows; ++i) {
    for (Dim j = 0; j < basis.columns; ++j) sum[j] = sum[j] + weights[i] * basis[i][j];
  }
  T norm = 0;
  for (Dim j = 0; j < basis.columns; ++j) norm = hypotenuse(norm, sum[j].abs());
  for (Dim j = 0; j < basis.columns; ++j) {
    re[j][k] = sum[j].re / norm;
    im[j][k] = sum[j].im / norm;
  }
}

template <typename T>
Status general_eig(Context& c) {
  const Dim n = row_count(c.input(0));
  const bool has_vectors = c.params<DecompositionParams>().values_only == 0;
  Scratch<T> matrices;
  Scratch<T> bases;
  Scratch<T> rows;
  Scratch<Complex<T>> vectors;
  FORGE_TRY(matrices.allocate(c, n, n));
  FORGE_TRY(bases.allocate(c, n, has_vectors ? n : 0));
  FORGE_TRY(rows.allocate(c, 1, n));
  FORGE_TRY(vectors.allocate(c, 2, n));
  return for_each_matrix(c, c.input(0), kNoEigenvalues, [&](Dim index, int worker) {
    const RealSchur<T> schur{c.cpu(), matrices.of(worker), bases.of(worker), rows.of(worker).data};
    schur.a.copy(input_matrix<T>(c, 0, index));
    const T scale = normalise(schur.a);
    if (!std::isfinite(scale) || !schur.reduce()) return false;
    for (Dim k = 0; k < n; ++k) {
      const Complex<T> value = eigenvalue(schur, k) * scale;
      c.output(0).as<T>()[index * n + k] = value.re;
      c.output(1).as<T>()[index * n + k] = value.im;
      if (!has_vectors) continue;
      Complex<T>* weights = vectors.of(worker)[0];
      const Dim count = solve_eigenvector(schur, k, weights);
      give_eigenvector(schur.basis.corner(count, n), weights, k, output_matrix<T>(c, 2, index),
                       output_matrix<T>(c, 3, index), vectors.of(worker)[1]);
    }
    return true;
  });
}

}  // namespace
}  // namespace linalg

FORGE_KERNEL(GeneralEig, (f32, f64), linalg::general_eig<T>)

}  // namespace forge::rt
