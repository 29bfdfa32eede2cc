#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>

#include "runtime/kernel.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/matmul/matrices.h"

// What the linear algebra kernels share. They do without Eigen's decompositions, which allocate
// with malloc, but follow their conventions, so that signs come out as TensorFlow's do.
namespace forge::rt::linalg {

template <typename T>
constexpr T kEpsilon = std::numeric_limits<T>::epsilon();
template <typename T>
constexpr T kSmallest = std::numeric_limits<T>::min();

// A view. The elements of a row are neighbours, so the inner loops run along rows.
template <typename T>
struct Matrix {
  T* data;
  Dim rows;
  Dim columns;
  Dim stride = columns;

  T* operator[](Dim row) const { return data + row * stride; }
  // What lies below and to the right of an element, which may be one past the last.
  Matrix from(Dim row, Dim column) const {
    const bool is_empty = row == rows || column == columns;
    return {is_empty ? data : (*this)[row] + column, rows - row, columns - column, stride};
  }
  Matrix corner(Dim height, Dim width) const { return {data, height, width, stride}; }

  // Sets each element to value(row, column).
  template <typename Value>
  void assign(const Value& value) const {
    for (Dim i = 0; i < rows; ++i) {
      for (Dim j = 0; j < columns; ++j) (*this)[i][j] = value(i, j);
    }
  }
  void fill(T value) const {
    assign([=](Dim, Dim) { return value; });
  }
  void set_identity() const {
    assign([](Dim i, Dim j) { return i == j ? T{1} : T{0}; });
  }
  // The source has this shape, once it is transposed.
  template <typename Source>
  void copy(const Matrix<Source>& source, bool transposes = false) const {
    assign([&](Dim i, Dim j) { return transposes ? source[j][i] : source[i][j]; });
  }
  void swap_rows(Dim a, Dim b) const {
    if (a != b) std::swap_ranges((*this)[a], (*this)[a] + columns, (*this)[b]);
  }
};

inline Dim row_count(const Tensor& matrices) {
  return matrices.shape[matrices.rank() - 2];
}

template <typename T>
Matrix<const T> input_matrix(const Context& c, int input, Dim index) {
  const Tensor& tensor = c.input(input);
  const Dim size = row_count(tensor) * tensor.shape.back();
  return {tensor.as<T>() + index * size, row_count(tensor), tensor.shape.back()};
}

template <typename T>
Matrix<T> output_matrix(Context& c, int output, Dim index) {
  Tensor& tensor = c.output(output);
  const Dim size = row_count(tensor) * tensor.shape.back();
  return {tensor.as<T>() + index * size, row_count(tensor), tensor.shape.back()};
}

// A working matrix for each thread.
template <typename T>
class Scratch {
 public:
  Status allocate(Context& c, Dim rows, Dim columns) {
    rows_ = rows;
    columns_ = columns;
    return c.temporary(dim_product(dim_product(rows, columns), c.threads()), data_);
  }
  Matrix<T> of(int worker) const { return {data_ + worker * rows_ * columns_, rows_, columns_}; }

 private:
  T* data_ = nullptr;
  Dim rows_ = 0;
  Dim columns_ = 0;
};

// Calls work(index, worker) for each matrix in the batch, and fails if that gives false for any.
template <typename Work>
Status for_each_matrix(Context& c, const Tensor& batch, const char* failure, const Work& work) {
  const Dim elements = batch.shape.count(batch.rank() - 2, batch.rank());
  std::atomic<bool> failed{false};
  c.parallel_for(batch_of(batch).count(), dim_product(elements, row_count(c.input(0))),
                 [&](Dim begin, Dim end, int worker) {
                   for (Dim i = begin; i < end && !c.is_cancelled(); ++i) {
                     if (!work(i, worker)) failed.store(true, std::memory_order_relaxed);
                   }
                 });
  return failed.load(std::memory_order_relaxed) ? c.fail(failure) : Status::ok;
}

// For work that cannot fail.
template <typename Work>
Status for_each_matrix(Context& c, const Tensor& batch, const Work& work) {
  return for_each_matrix(c, batch, "", [&](Dim index, int worker) {
    work(index, worker);
    return true;
  });
}

template <typename T>
void add_scaled(const T* from, T scale, Dim count, T* to) {
  for (Dim i = 0; i < count; ++i) to[i] += scale * from[i];
}

// Divides by the largest magnitude, so that no square overflows, and gives that. It is not finite
// if any element is not.
template <typename T>
T normalise(const Matrix<T>& a) {
  T largest = 0;
  for (Dim i = 0; i < a.rows; ++i) {
    for (Dim j = 0; j < a.columns; ++j) {
      if (!std::isfinite(a[i][j])) return a[i][j];
      largest = std::max(largest, std::fabs(a[i][j]));
    }
  }
  if (largest == 0) return 1;
  a.assign([&](Dim i, Dim j) { return a[i][j] / largest; });
  return largest;
}

// For shape rules. Input 0 holds the matrices, and input 1 the right-hand sides.
Status require_matrices(Context& c);
Status require_square(Context& c);
Status require_right_hand_sides(Context& c, Dim rows);
// Free if either is, unless they are the same.
Dim smaller_dim(Dim a, Dim b);

}  // namespace forge::rt::linalg
