#include "runtime/tensor.h"

namespace forge::rt {

Dim Tensor::index(Dim at) const {
  if (dtype == DType::i32) return as<int32_t>()[at];
  const int64_t value = as<int64_t>()[at];
  if (value > kMaxDim) return kMaxDim;
  // Stopping short of the lowest value lets callers negate the result.
  if (value < -kMaxDim) return -kMaxDim;
  return static_cast<Dim>(value);
}

void Tensor::set_index(Dim at, Dim value) {
  if (dtype == DType::i32) {
    as<int32_t>()[at] = static_cast<int32_t>(value);
  } else {
    as<int64_t>()[at] = value;
  }
}

}  // namespace forge::rt
