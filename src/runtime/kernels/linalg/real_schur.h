#pragma once

#include "runtime/kernels/linalg/householder.h"
#include "runtime/kernels/linalg/rotation.h"

namespace forge::rt::linalg {

// Makes a square matrix upper triangular, but for a 2 by 2 block for each pair of complex
// eigenvalues, by Francis's double-shift QR iteration (Golub and Van Loan, "Matrix Computations",
// 7.5). The rows of `basis`, which may have no columns, become the new axes.
template <typename T>
struct RealSchur {
  CpuFeatures cpu;
  Matrix<T> a;  // whose elements are at most 1
  Matrix<T> basis;
  T* work;  // has room for a row

  // False if it does not converge.
  bool reduce() const {
    reduce_to_hessenberg(cpu, a, basis, work);
    a.assign([&](Dim i, Dim j) { return i <= j + 1 ? a[i][j] : 0; });
    Dim steps_left = kMaxStepsPerValue * a.rows;
    T origin = 0;
    for (Dim last = a.rows - 1, steps = 0; last > 0;) {
      Dim first = last;
      while (first > 0 && !decouple(first, origin)) --first;
      if (first + 1 >= last) {
        if (first < last) split_real_pair(last);
        last = first - 1;
        steps = 0;
      } else if (steps_left-- > 0) {
        step(first, last, choose_shifts(last, steps++, origin));
      } else {
        return false;
      }
    }
    return true;
  }

  // Once it is reduced: whether this row and the one before hold a complex pair.
  bool ends_pair(Dim row) const { return row > 0 && row < a.rows && a[row][row - 1] != 0; }

  // The eigenvalues of the block that ends in a row are its last element plus the half gap, plus or
  // minus the root of the discriminant.
  T half_gap(Dim row) const { return (a[row - 1][row - 1] - a[row][row]) / 2; }
  T discriminant(Dim row) const {
    return half_gap(row) * half_gap(row) + a[row][row - 1] * a[row - 1][row];
  }

 private:
  // The shifts are the eigenvalues of a 2 by 2 matrix with this diagonal, and this product of its
  // other elements.
  struct Shifts {
    T diagonal[2];
    T product;
  };

  // Mostly those of the last block. Others, near a new origin, break cycles. They come when they
  // do in TensorFlow, even in the first step, as they decide the order of the eigenvalues.
  Shifts choose_shifts(Dim last, Dim steps, T& origin) const {
    const T corner = a[last][last];
    const T product = a[last][last - 1] * a[last - 1][last];
    if (steps % 32 == 16) {
      const T size = std::fabs(a[last][last - 1]) + std::fabs(a[last - 1][last - 2]);
      origin = corner;
      return {{origin + size * 3 / 4, origin + size * 3 / 4}, -size * size * 7 / 16};
    }
    if (steps % 32 == 0 && discriminant(last) > 0) {
      constexpr auto kOffset = static_cast<T>(0.964);
      origin = corner - product / farther_offset(last);
      return {{origin + kOffset, origin + kOffset}, kOffset};
    }
    return {{a[last - 1][last - 1], corner}, product};
  }

  // From a block's last element to the farther of its two real eigenvalues.
  T farther_offset(Dim row) const {
    const T root = std::sqrt(discriminant(row));
    return half_gap(row) >= 0 ? half_gap(row) + root : half_gap(row) - root;
  }

  bool decouple(Dim row, T origin) const {
    const T nearby = std::fabs(a[row - 1][row - 1] - origin) + std::fabs(a[row][row] - origin);
    if (std::fabs(a[row][row - 1]) > kEpsilon<T> * std::max(nearby, kEpsilon<T>)) return false;
    a[row][row - 1] = 0;
    return true;
  }

  void split_real_pair(Dim last) const {
    if (discriminant(last) < 0) return;
    const auto rotation = Rotation<T>::givens(farther_offset(last), a[last][last - 1]);
    rotation.apply_to_rows(cpu, a.from(0, last - 1), last - 1, last);
    for (Dim i = 0; i <= last; ++i) rotation.apply(a[i][last - 1], a[i][last]);
    rotation.apply_to_rows(cpu, basis, last - 1, last);
    a[last][last - 1] = 0;
  }

  // Chases a bulge down the rows [first, last].
  void step(Dim first, Dim last, const Shifts& shifts) const {
    const T top = a[first][first];
    const T gaps[2] = {shifts.diagonal[0] - top, shifts.diagonal[1] - top};
    T column[3] = {(gaps[0] * gaps[1] - shifts.product) / a[first + 1][first] + a[first][first + 1],
                   a[first + 1][first + 1] - top - gaps[0] - gaps[1], a[first + 2][first + 1]};
    for (Dim k = first; k < last; ++k) {
      const Dim size = std::min<Dim>(3, last - k + 1);
      for (Dim i = 0; k > first && i < size; ++i) column[i] = std::exchange(a[k + i][k - 1], T{0});
      const auto reflector = Reflector<T>::make(column, size, 1);
      if (k > first) a[k][k - 1] = column[0];
      reflector.apply_on_left(cpu, a.from(k, k).corner(size, a.columns - k), work);
      reflector.apply_on_right(cpu, a.from(0, k).corner(std::min(k + 3, last) + 1, size), work);
      reflector.apply_on_left(cpu, basis.from(k, 0).corner(size, basis.columns), work);
    }
  }
};

}  // namespace forge::rt::linalg
