#pragma once

#include "runtime/context.h"

namespace forge::rt {

// For each axis of a dense tensor, how many elements apart its neighbours lie.
Shape strides_of(const Shape& shape);

// The one loop behind slices, transposes, tiles, reverses, shuffles and broadcasts. The caller
// describes a box of elements axis by axis, outermost first, with strides that count elements and
// may be zero or negative. Axes that continue one another merge, so that runs are as long as can
// be.
class StridedCopy {
 public:
  StridedCopy(const Tensor& from, Tensor& to) : from_(from), to_(to) {}

  void add_axis(Dim size, Dim from_stride, Dim to_stride);
  // For a copy that writes its destination densely, in the order of its axes.
  void add_axis(Dim size, Dim from_stride);
  // Moves the box's first element.
  void skip(Dim from_elements, Dim to_elements);
  // A microkernel for tiles of 4-byte elements. See transpose_floats().
  using Transposer = void (*)(const float*, Dim, float*, Dim, Dim, Dim);
  // Call it once.
  void run(Context& c, Transposer transposer = nullptr);

  struct Axis {
    Dim size;
    Dim from;
    Dim to;
  };

 private:
  Axis take_axis(int at);

  const Tensor& from_;
  Tensor& to_;
  Dim from_start_ = 0;
  Dim to_start_ = 0;
  bool empty_ = false;
  int rank_ = 0;
  Axis axes_[2 * kMaxRank];  // a tile or a shuffle splits each dimension in two
};

// Sets `count` elements, from element `first` on, to element 0 of `value`.
void fill_elements(Tensor& to, Dim first, Dim count, const Tensor& value);

// The three below allow for empty tensors, whose data may be null.
inline void fill_zeros(Tensor& to) {
  if (to.bytes != 0) std::memset(to.data, 0, to.bytes);
}

inline void copy_all(const Tensor& from, Tensor& to) {
  if (to.bytes != 0) std::memcpy(to.data, from.data, to.bytes);
}

// Copies one row, where both tensors are taken as rows of `bytes` bytes.
inline void copy_row(const Tensor& from, Dim from_row, Tensor& to, Dim to_row, size_t bytes) {
  if (bytes == 4) {  // most often a lone float or index, which is not worth a call
    std::memcpy(to.as<char>() + to_row * 4, from.as<char>() + from_row * 4, 4);
  } else if (bytes == 8) {
    std::memcpy(to.as<char>() + to_row * 8, from.as<char>() + from_row * 8, 8);
  } else if (bytes != 0) {
    std::memcpy(to.as<char>() + to_row * bytes, from.as<char>() + from_row * bytes, bytes);
  }
}

}  // namespace forge::rt
