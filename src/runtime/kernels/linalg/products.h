#pragma once

#include "runtime/kernels/linalg/matrix.h"
#include "runtime/kernels/matmul/strided_product.h"

// The decompositions split a large matrix in two again and again, so that most of their work is
// in these products.
namespace forge::rt::linalg {

// No larger a matrix is worth splitting.
constexpr Dim kLeafSize = 16;

// An operand of a product: a matrix, or its transpose.
template <typename T>
struct Factor {
  Strided<T> elements;
  Dim columns;

  template <typename Source>
  Factor(const Matrix<Source>& a, bool transposes = false)
      : elements{a.data, transposes ? 1 : a.stride, transposes ? a.stride : 1},
        columns(transposes ? a.rows : a.columns) {}
};

template <typename T>
Factor<std::remove_const_t<T>> transposed(const Matrix<T>& a) {
  return {a, /*transposes=*/true};
}

// Only `out` tells what T is, so that a Matrix will do for a Factor.
template <typename T, typename Operand = Factor<T>>
void multiply(CpuFeatures cpu, const std::common_type_t<Operand>& a,
              const std::common_type_t<Operand>& b, Into into, const Matrix<T>& out) {
  compute_product<T>(
      cpu, {out.rows, a.columns, out.columns, a.elements, b.elements, out.data, out.stride, into});
}

struct Triangle {
  bool is_lower;  // as it is stored
  bool is_transposed = false;
  bool has_unit_diagonal = false;
};

// Replaces the right-hand sides `x` by the solutions.
template <typename T, typename Source>
void solve_triangular(CpuFeatures cpu, const Matrix<Source>& a, Triangle triangle,
                      const Matrix<T>& x) {
  const bool goes_down = triangle.is_lower != triangle.is_transposed;
  const auto rows_of_x = [&](Dim first, Dim count) {
    return x.from(first, 0).corner(count, x.columns);
  };
  // Takes the share of some solved rows off some others.
  const auto eliminate = [&](Dim solved, Dim solved_count, Dim first, Dim count) {
    const Matrix<Source> weights = triangle.is_transposed
                                       ? a.from(solved, first).corner(solved_count, count)
                                       : a.from(first, solved).corner(count, solved_count);
    multiply(cpu, {weights, triangle.is_transposed}, rows_of_x(solved, solved_count),
             Into::subtract, rows_of_x(first, count));
  };
  if (x.rows > kLeafSize) {
    const Dim early = x.rows / 2;
    const Dim late = x.rows - early;
    const Dim first_early = goes_down ? 0 : late;
    const Dim first_late = goes_down ? early : 0;
    solve_triangular(cpu, a.from(first_early, first_early), triangle,
                     rows_of_x(first_early, early));
    eliminate(first_early, early, first_late, late);
    solve_triangular(cpu, a.from(first_late, first_late), triangle, rows_of_x(first_late, late));
    return;
  }
  for (Dim step = 0; step < x.rows; ++step) {
    const Dim i = goes_down ? step : x.rows - 1 - step;
    if (step > 0) eliminate(goes_down ? 0 : i + 1, step, i, 1);
    if (triangle.has_unit_diagonal) continue;
    const T pivot = a[i][i];
    for (Dim j = 0; j < x.columns; ++j) x[i][j] /= pivot;
  }
}

}  // namespace forge::rt::linalg
