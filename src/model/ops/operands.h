#pragma once

#include "model/op.h"

// Small steps that the builders of array ops share.
namespace forge::model {

inline ValueId filled(Op& op, ValueId dims, DType type, double value) {
  return op.emit_node("Fill", type, {dims, op.scalar(type, value)}, {type})[0];
}

// For the inputs that TensorFlow also takes as narrow integers: kernels read only int32 and int64.
inline ValueId as_index(Op& op, ValueId value) {
  const DType type = op.dtype(value);
  if (is_index(type)) return value;
  if (type != DType::i8 && type != DType::i16 && type != DType::u8 && type != DType::u16) {
    op.refuse(std::string("its indices are ") + rt::dtype_name(type) + ", not integers");
  }
  return op.cast(value, DType::i32);
}

// A 16-bit float as float32, and any other type as it is.
inline ValueId widen_half(Op& op, ValueId value) {
  const bool is_half = op.dtype(value) == DType::f16 || op.dtype(value) == DType::bf16;
  return is_half ? op.cast(value, DType::f32) : value;
}

// The types of an op's outputs, whose number an attribute gives.
inline std::vector<DType> output_types(Op& op, const std::string& count_attr, int least) {
  constexpr int kMostOutputs = 1 << 16;
  const int32_t count = op.int32(count_attr);
  if (count < least || count > kMostOutputs) {
    op.refuse(count_attr + " is " + std::to_string(count) + ", but must be from " +
              std::to_string(least) + " to " + std::to_string(kMostOutputs));
  }
  std::vector<DType> types(count, op.type());
  return types;
}

}  // namespace forge::model
