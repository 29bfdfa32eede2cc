#pragma once

#include <cmath>

#include "graph/builder.h"
#include "runtime/params/integer_params.h"

// The builders in this folder make the nodes of quantized layers, in terms of no model format. They
// read their operands' scales from Value::quantization, and give their results theirs. They throw
// for operands that they cannot take. docs/internals/quantization.md describes the arithmetic.
namespace forge {

// Of a tensor with one scale.
struct QuantizedType {
  DType dtype;
  float scale;
  int32_t zero_point;

  int32_t lowest() const;
  int32_t highest() const;
  // Takes a whole number of steps from zero, adds the zero point, and saturates. NaN is lowest.
  int32_t from_steps(double steps) const;
  float to_real(int32_t value) const { return scale * static_cast<float>(value - zero_point); }

  bool operator==(const QuantizedType&) const = default;
};

// It must be int8, int16 or int32, with one positive scale and a zero point in range.
QuantizedType quantized_type(DType dtype, const std::optional<Quantization>& quantization);
QuantizedType quantized_type_of(GraphBuilder& out, ValueId value);

// Records the value's scale and zero point, and gives it back.
ValueId with_type(GraphBuilder& out, ValueId value, const QuantizedType& type);

// The real numbers to which a fused activation clamps.
struct Interval {
  float low = -INFINITY;
  float high = INFINITY;
};

rt::Requantization requantization(const QuantizedType& output, Interval clamp = {},
                                  rt::Rounding rounding = rt::Rounding::twice);

// The exponent of a scale that is a power of two, to within a thousandth of a doubling.
std::optional<int> exact_log2(float scale);

}  // namespace forge
