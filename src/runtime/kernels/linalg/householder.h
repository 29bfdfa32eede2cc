#pragma once

#include "runtime/kernels/linalg/products.h"
#include "runtime/pieces.h"

namespace forge::rt::linalg {

// The reflection I - tau v v', where v is a 1 followed by the tail.
template <typename T>
struct Reflector {
  T* head;  // the tail follows it
  Dim stride;
  T tau;

  // The one that takes `count` elements to their first axis. The first then holds the result, and
  // the others the tail.
  static Reflector make(T* x, Dim count, Dim stride) {
    T tail_squares = 0;
    for (Dim i = 1; i < count; ++i) tail_squares += x[i * stride] * x[i * stride];
    if (tail_squares <= kSmallest<T>) return {x, stride, 0};
    const T first = x[0];
    const T norm = std::sqrt(first * first + tail_squares);
    x[0] = first >= 0 ? -norm : norm;
    for (Dim i = 1; i < count; ++i) x[i * stride] /= first - x[0];
    return {x, stride, (x[0] - first) / x[0]};
  }

  T element(Dim i) const { return i == 0 ? 1 : head[i * stride]; }

  // Both multiply a matrix by it in place. `work` has room for one of the matrix's rows.
  void apply_on_left(CpuFeatures cpu, const Matrix<T>& a, T* work) const {
    if (tau == 0 || a.columns == 0) return;
    const Matrix<T> tail{head + stride, a.rows - 1, 1, stride};
    const Matrix<T> sums{work, 1, a.columns};
    std::copy_n(a[0], a.columns, work);
    multiply(cpu, transposed(tail), a.from(1, 0), Into::add, sums);
    for (Dim j = 0; j < a.columns; ++j) work[j] *= tau;
    add_scaled<T>(work, -1, a.columns, a[0]);
    multiply(cpu, tail, sums, Into::subtract, a.from(1, 0));
  }
  void apply_on_right(CpuFeatures cpu, const Matrix<T>& a, T* work) const {
    if (tau == 0) return;
    for (Dim j = 0; j < a.columns; ++j) work[j] = element(j);
    if (a.columns < kLeafSize) {
      for (Dim i = 0; i < a.rows; ++i) {
        T sum = 0;
        for (Dim j = 0; j < a.columns; ++j) sum += a[i][j] * work[j];
        add_scaled(work, -tau * sum, a.columns, a[i]);
      }
      return;
    }
    const Matrix<T> vector{work, 1, a.columns};
    T products[kLeafSize];
    for (Dim first = 0; first < a.rows; first += kLeafSize) {
      const Matrix<T> rows =
          a.from(first, 0).corner(std::min(kLeafSize, a.rows - first), a.columns);
      const Matrix<T> sums{products, rows.rows, 1};
      multiply(cpu, rows, transposed(vector), Into::replace, sums);
      for (Dim i = 0; i < rows.rows; ++i) products[i] *= tau;
      multiply(cpu, sums, vector, Into::subtract, rows);
    }
  }
};

// Applies up to kLeafSize successive reflectors at once, whose tails lie below the diagonal of
// `tails`. Reflector i takes w[i] times its vector off x, and w[i] follows from that vector's
// products with x and with the vectors that come before it.
template <typename T>
void reflect_by_block(CpuFeatures cpu, const Matrix<T>& tails, const T* taus, bool backwards,
                      const Matrix<T>& x) {
  constexpr Dim kMaxColumns = 128;
  const Dim count = tails.columns;
  T memory[kLeafSize * (2 * kLeafSize + kMaxColumns)];
  const Matrix<T> top{memory, count, count};
  const Matrix<T> bottom = tails.from(count, 0);
  const Matrix<T> gram{top[count], count, count};
  top.assign([&](Dim i, Dim j) { return i > j ? tails[i][j] : i == j ? T{1} : T{0}; });
  multiply(cpu, transposed(top), top, Into::replace, gram);
  multiply(cpu, transposed(bottom), bottom, Into::add, gram);
  for (Dim first = 0; first < x.columns; first += kMaxColumns) {
    const Matrix<T> w{gram[count], count, std::min(kMaxColumns, x.columns - first)};
    const Matrix<T> x_top = x.from(0, first).corner(count, w.columns);
    const Matrix<T> x_bottom = x.from(count, first).corner(bottom.rows, w.columns);
    multiply(cpu, transposed(top), x_top, Into::replace, w);
    multiply(cpu, transposed(bottom), x_bottom, Into::add, w);
    for (Dim step = 0; step < count; ++step) {
      const Dim i = backwards ? count - 1 - step : step;
      const Dim earlier = backwards ? i + 1 : 0;
      multiply(cpu, gram.from(i, earlier).corner(1, step), w.from(earlier, 0), Into::subtract,
               w.from(i, 0).corner(1, w.columns));
      for (Dim j = 0; j < w.columns; ++j) w[i][j] *= taus[i];
    }
    multiply(cpu, top, w, Into::subtract, x_top);
    multiply(cpu, bottom, w, Into::subtract, x_bottom);
  }
}

// A QR decomposition in place: R is the upper triangle of `a`, and Q's reflectors lie below it.
template <typename T>
struct QrFactors {
  CpuFeatures cpu;
  Matrix<T> a;
  T* taus;  // one for each element of the diagonal
  T* work;  // as long as a row of `a`, and of whatever Q is applied to

  Dim size() const { return std::min(a.rows, a.columns); }

  // With `order`, the longest of the remaining columns comes next, and it gets their first places.
  void factor(Dim* order = nullptr) const {
    for (Dim j = 0; order != nullptr && j < a.columns; ++j) order[j] = j;
    for (Dim first = 0; first < size(); first += kLeafSize) {
      const Dim last = std::min(first + kLeafSize, size());
      // A pivot needs every column to be up to date.
      const Dim updated = order != nullptr ? a.columns : last;
      for (Dim k = first; k < last; ++k) {
        if (order != nullptr) pivot(k, order);
        taus[k] = Reflector<T>::make(a[k] + k, a.rows - k, a.stride).tau;
        reflector(k).apply_on_left(cpu, a.corner(a.rows, updated).from(k, k + 1), work);
      }
      reflect(first, /*backwards=*/false, a.from(0, updated));
    }
  }

  // Each reflector leaves the identity's earlier columns as they are.
  void apply_q(const Matrix<T>& x, bool is_identity = false) const {
    for (Dim first = round_up(size(), kLeafSize) - kLeafSize; first >= 0; first -= kLeafSize) {
      reflect(first, /*backwards=*/true, x.from(0, is_identity ? first : 0));
    }
  }
  void apply_transposed_q(const Matrix<T>& x) const {
    for (Dim first = 0; first < size(); first += kLeafSize) reflect(first, /*backwards=*/false, x);
  }
  T r(Dim i, Dim j) const { return i <= j ? a[i][j] : 0; }

 private:
  Reflector<T> reflector(Dim k) const { return {a[k] + k, a.stride, taus[k]}; }

  // Applies the block of reflectors that starts at `first`.
  void reflect(Dim first, bool backwards, const Matrix<T>& x) const {
    const Dim count = std::min(kLeafSize, size() - first);
    if (count >= kLeafSize / 2 && x.columns >= kLeafSize) {
      const Matrix<T> tails = a.from(first, first).corner(a.rows - first, count);
      return reflect_by_block(cpu, tails, taus + first, backwards, x.from(first, 0));
    }
    for (Dim step = 0; step < count; ++step) {
      const Dim k = first + (backwards ? count - 1 - step : step);
      reflector(k).apply_on_left(cpu, x.from(k, 0), work);
    }
  }

  void pivot(Dim k, Dim* order) const {
    std::fill_n(work, a.columns, T{0});
    for (Dim i = k; i < a.rows; ++i) {
      for (Dim j = k; j < a.columns; ++j) work[j] += a[i][j] * a[i][j];
    }
    const Dim longest = std::max_element(work + k, work + a.columns) - work;
    for (Dim i = 0; i < a.rows; ++i) std::swap(a[i][k], a[i][longest]);
    std::swap(order[k], order[longest]);
  }
};

// Makes a square matrix zero below its first subdiagonal, by an orthogonal change of basis, though
// it leaves other numbers there. The rows of `basis`, which may have no columns, become the new
// axes. Of a symmetric matrix, it keeps only the lower triangle right.
template <typename T>
void reduce_to_hessenberg(CpuFeatures cpu, const Matrix<T>& a, const Matrix<T>& basis, T* work,
                          bool is_symmetric = false) {
  basis.set_identity();
  for (Dim k = 1; k < a.rows; ++k) {
    const auto reflector = Reflector<T>::make(a[k] + k - 1, a.rows - k, a.stride);
    reflector.apply_on_left(cpu, a.from(k, k), work);
    reflector.apply_on_right(cpu, a.from(is_symmetric ? k : 0, k), work);
    reflector.apply_on_left(cpu, basis.from(k, 0), work);
  }
}

}  // namespace forge::rt::linalg
