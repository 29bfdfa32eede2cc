// LU decomposition with partial pivoting, and what follows from it.
#include "runtime/kernels/linalg/products.h"
#include "runtime/params/linalg_params.h"

namespace forge::rt {
namespace linalg {
namespace {

constexpr const char* kSingular = "a matrix is not invertible";
constexpr Triangle kUnitLower = {/*is_lower=*/true, false, /*has_unit_diagonal=*/true};

// factor_lu() for the columns [first, last), of which the earlier ones have been taken off. Later
// ones only have their rows swapped.
template <typename T, typename Swapped>
bool factor_columns(CpuFeatures cpu, const Matrix<T>& a, Dim first, Dim last,
                    const Swapped& swapped) {
  if (last - first > kLeafSize) {
    const Dim middle = (first + last) / 2;
    const bool is_regular = factor_columns(cpu, a, first, middle, swapped);
    const Matrix<T> upper = a.from(first, middle).corner(middle - first, last - middle);
    const Matrix<T> lower = a.from(middle, first).corner(a.rows - middle, middle - first);
    solve_triangular(cpu, a.from(first, first), kUnitLower, upper);
    multiply(cpu, lower, upper, Into::subtract,
             a.from(middle, middle).corner(lower.rows, upper.columns));
    return factor_columns(cpu, a, middle, last, swapped) && is_regular;
  }
  bool is_regular = true;
  for (Dim k = first; k < last; ++k) {
    Dim pivot = k;
    T largest = std::fabs(a[k][k]);
    for (Dim i = k + 1; i < a.rows; ++i) {
      if (!(std::fabs(a[i][k]) > largest)) continue;
      largest = std::fabs(a[i][k]);
      pivot = i;
    }
    is_regular = is_regular && largest > 0;
    if (largest == 0) continue;
    if (pivot != k) {
      a.swap_rows(k, pivot);
      swapped(k, pivot);
    }
    for (Dim i = k + 1; i < a.rows; ++i) {
      a[i][k] /= a[k][k];
      add_scaled(a[k] + k + 1, -a[i][k], last - k - 1, a[i] + k + 1);
    }
  }
  return is_regular;
}

// Works in place: L has a unit diagonal, which is not stored. It calls swapped(i, j) for each two
// rows that change places, and gives false if a pivot is zero or NaN.
template <typename T, typename Swapped>
bool factor_lu(CpuFeatures cpu, const Matrix<T>& a, const Swapped& swapped) {
  return factor_columns(cpu, a, 0, a.rows, swapped);
}

// Gives L and U in one matrix, and the row of the input that each of their product's is.
template <typename T>
Status lu(Context& c) {
  Tensor& order = c.output(1);
  return for_each_matrix(c, c.input(0), kSingular, [&](Dim index, int) {
    const Matrix<T> a = output_matrix<T>(c, 0, index);
    const Dim first = index * a.rows;
    a.copy(input_matrix<T>(c, 0, index));
    for (Dim i = 0; i < a.rows; ++i) order.set_index(first + i, i);
    return factor_lu(c.cpu(), a, [&](Dim i, Dim j) {
      const Dim row = order.index(first + i);
      order.set_index(first + i, order.index(first + j));
      order.set_index(first + j, row);
    });
  });
}

// Gives the sign, and the logarithm of the magnitude.
template <typename T>
Status log_determinant(Context& c) {
  Scratch<T> factors;
  FORGE_TRY(factors.allocate(c, row_count(c.input(0)), row_count(c.input(0))));
  return for_each_matrix(c, c.input(0), [&](Dim index, int worker) {
    const Matrix<T> a = factors.of(worker);
    a.copy(input_matrix<T>(c, 0, index));
    T sign = 1;
    factor_lu(c.cpu(), a, [&](Dim, Dim) { sign = -sign; });
    T logarithm = 0;
    for (Dim i = 0; i < a.rows; ++i) {
      const T pivot = a[i][i];
      sign *= pivot > 0 ? 1 : pivot < 0 ? -1 : pivot;
      logarithm += std::log(std::fabs(pivot));
    }
    c.output(0).as<T>()[index] = sign;
    c.output(1).as<T>()[index] = logarithm;
  });
}

// With no right-hand sides, it solves for the identity.
template <typename T>
Status solve_by_lu(Context& c) {
  const bool transposes = c.params<SolveParams>().transposes != 0;
  Scratch<T> factors;
  FORGE_TRY(factors.allocate(c, row_count(c.input(0)), row_count(c.input(0))));
  return for_each_matrix(c, c.input(0), kSingular, [&](Dim index, int worker) {
    const Matrix<T> a = factors.of(worker);
    const Matrix<T> x = output_matrix<T>(c, 0, index);
    a.copy(input_matrix<T>(c, 0, index), transposes);
    if (c.input_count() == 1) {
      x.set_identity();
    } else {
      x.copy(input_matrix<T>(c, 1, index));
    }
    if (!factor_lu(c.cpu(), a, [&](Dim i, Dim j) { x.swap_rows(i, j); })) return false;
    solve_triangular(c.cpu(), a, kUnitLower, x);
    solve_triangular(c.cpu(), a, {/*is_lower=*/false}, x);
    return true;
  });
}

}  // namespace
}  // namespace linalg

Status lu_shape(Context& c) {
  FORGE_TRY(square_matrix_shape(c));
  c.output(1).shape = batch_of(c.input(0), {c.input(0).shape.back()});
  return Status::ok;
}

Status log_determinant_shape(Context& c) {
  FORGE_TRY(linalg::require_square(c));
  c.output(0).shape = c.output(1).shape = batch_of(c.input(0));
  return Status::ok;
}

Status matrix_solve_shape(Context& c) {
  FORGE_TRY(linalg::require_square(c));
  return least_squares_shape(c);
}

FORGE_KERNEL(Lu, (f32, f64), linalg::lu<T>)
FORGE_KERNEL(LogDeterminant, (f32, f64), linalg::log_determinant<T>, kUsesLibm)
FORGE_KERNEL(MatrixInverse, (f32, f64), linalg::solve_by_lu<T>)
FORGE_KERNEL(MatrixSolve, (f32, f64), linalg::solve_by_lu<T>)

}  // namespace forge::rt
