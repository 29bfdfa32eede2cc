#pragma once

#include "import/tensorflow/convert/tf_op.h"

// Small steps that the builders of array ops share.
namespace forge::tensorflow {

inline ValueId filled(TfOp& op, ValueId dims, DType type, double value) {
  return op.emit_node(Op::Fill, type, {dims, op.scalar(type, value)}, {type})[0];
}

// For the inputs that TensorFlow also takes as narrow integers: kernels read only int32 and int64.
inline ValueId as_index(TfOp& op, ValueId value) {
  const DType type = op.dtype(value);
  if (is_index(type)) return value;
  if (type != DType::i8 && type != DType::i16 && type != DType::u8 && type != DType::u16) {
    op.refuse(std::string("its indices are ") + rt::dtype_name(type) + ", not integers");
  }
  return op.cast(value, DType::i32);
}

// A 16-bit float as float32, and any other type as it is.
inline ValueId widen_half(TfOp& op, ValueId value) {
  const bool is_half = op.dtype(value) == DType::f16 || op.dtype(value) == DType::bf16;
  return is_half ? op.cast(value, DType::f32) : value;
}

// The types of an op's outputs, whose number an attribute gives.
inline std::vector<DType> output_types(TfOp& op, const std::string& count_attr, int least) {
  constexpr int kMaxOutputs = 1 << 16;
  const int32_t count = op.int32(count_attr);
  if (count < least || count > kMaxOutputs) {
    op.refuse(count_attr + " is " + std::to_string(count) + ", but must be from " +
              std::to_string(least) + " to " + std::to_string(kMaxOutputs));
  }
  std::vector<DType> types(count, op.type());
  return types;
}

}  // namespace forge::tensorflow
