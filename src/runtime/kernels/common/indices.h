#pragma once

#include "runtime/tensor.h"

namespace forge::rt {

// Reads int32 or int64 as Tensor::index() does, for loops: it lives in registers, where a store
// through any pointer might change a Tensor.
class Indices {
 public:
  explicit Indices(const Tensor& tensor)
      : data_(tensor.data), is_wide_(tensor.dtype != DType::i32) {}

  Dim operator[](Dim at) const {
    if (!is_wide_) return static_cast<const int32_t*>(data_)[at];
    const int64_t value = static_cast<const int64_t*>(data_)[at];
    return static_cast<Dim>(value > kMaxDim ? kMaxDim : value < -kMaxDim ? -kMaxDim : value);
  }

 private:
  const void* data_;
  bool is_wide_;
};

}  // namespace forge::rt
