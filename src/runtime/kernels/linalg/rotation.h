#pragma once

#include "runtime/kernels/linalg/products.h"

namespace forge::rt::linalg {

// The C library's would keep a kernel from being folded, as its last bit differs between systems.
template <typename T>
T hypotenuse(T x, T y) {
  const T squares = x * x + y * y;
  if (squares > kSmallest<T> / kEpsilon<T> && std::isfinite(squares)) return std::sqrt(squares);
  const T longer = std::max(std::fabs(x), std::fabs(y));
  if (longer == 0) return 0;
  const T ratio = std::min(std::fabs(x), std::fabs(y)) / longer;
  return longer * std::sqrt(1 + ratio * ratio);
}

// A rotation in a plane.
template <typename T>
struct Rotation {
  T cosine;
  T sine;

  // The one that takes (x, y) to the positive x axis.
  static Rotation givens(T x, T y) {
    const T length = hypotenuse(x, y);
    return length == 0 ? Rotation{1, 0} : Rotation{x / length, -y / length};
  }

  void apply(T& x, T& y) const {
    const T old_x = x;
    x = cosine * old_x - sine * y;
    y = sine * old_x + cosine * y;
  }
  void apply_to_rows(CpuFeatures cpu, const Matrix<T>& a, Dim first, Dim second) const {
    const Rotation rotation = *this;  // which no store can change, so that the loop is vectorised
    T* x = a[first];
    T* y = a[second];
    if (is_reference(cpu) || a.columns < kLeafSize) {
      for (Dim j = 0; j < a.columns; ++j) rotation.apply(x[j], y[j]);
    } else if constexpr (std::is_same_v<T, f32>) {
      microkernel::rotate_floats(cpu)(x, y, a.columns, cosine, sine);
    } else {
      microkernel::rotate_doubles(cpu)(x, y, a.columns, cosine, sine);
    }
  }
};

// The eigenvalue of the symmetric matrix [a b; b d] that is nearer to d.
template <typename T>
T wilkinson_shift(T a, T b, T d) {
  if (b == 0) return d;
  const T half_gap = (a - d) / 2;
  const T root = hypotenuse(half_gap, b);
  return d - b / (half_gap >= 0 ? half_gap + root : half_gap - root) * b;
}

// QR iteration takes two or three steps for each value. This many mean that it does not converge.
constexpr Dim kMaxStepsPerValue = 30;
constexpr const char* kNoEigenvalues = "a matrix is not finite, or its eigenvalues do not converge";

// A selection sort, which calls swapped(i, j) for each two values that change places.
template <typename T, typename Less, typename Swapped>
void sort_values(T* values, Dim count, const Less& less, const Swapped& swapped) {
  for (Dim i = 0; i < count; ++i) {
    const Dim first = std::min_element(values + i, values + count, less) - values;
    std::swap(values[i], values[first]);
    swapped(i, first);
  }
}

}  // namespace forge::rt::linalg
