#pragma once

#include "runtime/kernels/linalg/householder.h"
#include "runtime/kernels/linalg/rotation.h"

// Two ways to make a square matrix diagonal (Golub and Van Loan, "Matrix Computations", 8.6).
namespace forge::rt::linalg {

// The rows of `left` and `right` start as the axes, and become the singular vectors. They have no
// columns if those are not wanted. Both methods give false if they do not converge.
template <typename T>
struct SquareSvd {
  CpuFeatures cpu;
  Matrix<T> a;
  Matrix<T> left;
  Matrix<T> right;
  T* values;  // in no order, and with any sign

  // Two-sided Jacobi rotations.
  bool by_jacobi() const {
    constexpr int kMaxSweeps = 100;
    T largest = 0;
    for (Dim i = 0; i < a.rows; ++i) largest = std::max(largest, std::fabs(a[i][i]));
    bool is_done = false;
    for (int sweep = 0; sweep < kMaxSweeps && !is_done; ++sweep) {
      is_done = true;
      for (Dim p = 1; p < a.rows; ++p) {
        for (Dim q = 0; q < p; ++q) {
          const T negligible = std::max(kSmallest<T>, 2 * kEpsilon<T> * largest);
          if (std::fabs(a[p][q]) <= negligible && std::fabs(a[q][p]) <= negligible) continue;
          is_done = false;
          clear_pair(p, q);
          largest = std::max({largest, std::fabs(a[p][p]), std::fabs(a[q][q])});
        }
      }
    }
    for (Dim i = 0; i < a.rows; ++i) values[i] = a[i][i];
    return is_done;
  }

  // Golub and Kahan's: reduction to a bidiagonal matrix, then QR iteration. `above` has room for a
  // row.
  bool by_bidiagonal(T* above) const {
    const T negligible = kEpsilon<T> * bidiagonalise(above);
    Dim steps_left = kMaxStepsPerValue * a.rows;
    for (Dim last = a.rows - 1; last > 0;) {
      Dim first = last;
      while (first > 0 && std::fabs(above[first - 1]) > negligible) --first;
      if (first == last) {
        --last;
        continue;
      }
      if (steps_left-- == 0) return false;
      Dim zero = first;
      while (zero < last && std::fabs(values[zero]) > negligible) ++zero;
      if (zero < last) {
        clear_row(above, zero, last);
      } else {
        step(above, first, last);
      }
    }
    return true;
  }

 private:
  // One rotation makes the 2 by 2 block symmetric, and another on both sides makes it diagonal.
  void clear_pair(Dim p, Dim q) const {
    const T skew = a[q][p] - a[p][q];
    const T trace = a[p][p] + a[q][q];
    Rotation<T> on_left{1, 0};
    if (std::fabs(skew) >= kSmallest<T>) {
      on_left = Rotation<T>::givens(skew < 0 ? -trace : trace, std::fabs(skew));
    }
    T block[2][2] = {{a[p][p], a[p][q]}, {a[q][p], a[q][q]}};
    on_left.apply(block[0][0], block[1][0]);
    on_left.apply(block[0][1], block[1][1]);
    Rotation<T> on_right{1, 0};
    if (const T off = block[0][1]; std::fabs(off) >= kSmallest<T>) {
      const T half_gap = (block[0][0] - block[1][1]) / 2;
      const T root = hypotenuse(half_gap, off);
      on_right = Rotation<T>::givens(1, off / (half_gap > 0 ? half_gap + root : half_gap - root));
    }
    on_right.apply(on_left.cosine, on_left.sine);
    on_left.apply_to_rows(cpu, a, p, q);
    on_left.apply_to_rows(cpu, left, p, q);
    for (Dim i = 0; i < a.rows; ++i) on_right.apply(a[i][p], a[i][q]);
    on_right.apply_to_rows(cpu, right, p, q);
  }

  // Gives the largest magnitude in the result.
  T bidiagonalise(T* above) const {
    T* work = above;
    for (Dim k = 0; k < a.rows; ++k) {
      const auto column = Reflector<T>::make(a[k] + k, a.rows - k, a.stride);
      column.apply_on_left(cpu, a.from(k, k + 1), work);
      column.apply_on_left(cpu, left.from(k, 0), work);
      const auto row = Reflector<T>::make(a[k] + k + 1, a.rows - k - 1, 1);
      row.apply_on_right(cpu, a.from(k + 1, k + 1), work);
      row.apply_on_left(cpu, right.from(k + 1, 0), work);
    }
    T largest = 0;
    for (Dim k = 0; k < a.rows; ++k) {
      values[k] = a[k][k];
      above[k] = k + 1 < a.rows ? a[k][k + 1] : 0;
      largest = std::max({largest, std::fabs(values[k]), std::fabs(above[k])});
    }
    return largest;
  }

  // Where the diagonal has a zero, the element beside it is chased along its row and out.
  void clear_row(T* above, Dim row, Dim last) const {
    values[row] = 0;
    T bulge = std::exchange(above[row], T{0});
    for (Dim k = row + 1; k <= last; ++k) {
      const auto rotation = Rotation<T>::givens(values[k], bulge);
      rotation.apply(values[k], bulge);
      bulge = 0;
      if (k < last) rotation.apply(above[k], bulge);
      rotation.apply_to_rows(cpu, left, k, row);
    }
  }

  // One implicit step on the rows [first, last].
  void step(T* above, Dim first, Dim last) const {
    const auto square = [](T x) { return x * x; };
    const T before = last - 1 > first ? above[last - 2] : 0;
    const T shift = wilkinson_shift(square(values[last - 1]) + square(before),
                                    values[last - 1] * above[last - 1],
                                    square(values[last]) + square(above[last - 1]));
    T x = square(values[first]) - shift;
    T bulge = values[first] * above[first];
    for (Dim k = first; k < last; ++k) {
      const auto on_right = Rotation<T>::givens(x, bulge);
      if (k > first) on_right.apply(above[k - 1], bulge);
      on_right.apply(values[k], above[k]);
      bulge = 0;
      on_right.apply(bulge, values[k + 1]);
      on_right.apply_to_rows(cpu, right, k, k + 1);

      const auto on_left = Rotation<T>::givens(values[k], bulge);
      on_left.apply(values[k], bulge);
      on_left.apply(above[k], values[k + 1]);
      bulge = 0;
      if (k + 1 < last) on_left.apply(bulge, above[k + 1]);
      on_left.apply_to_rows(cpu, left, k, k + 1);
      x = above[k];
    }
  }
};

}  // namespace forge::rt::linalg
