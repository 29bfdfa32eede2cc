#pragma once

#include <functional>

#include "graph/quantized/quantized_type.h"

// Functions of one quantized tensor, as tables that are made at build time.
namespace forge {

// Any function from int8 to int8.
ValueId emit_byte_table(GraphBuilder& out, ValueId x, const QuantizedType& output,
                        const std::function<int32_t(int32_t)>& function);

// From uint8 to int8 or back, so that the integers and their zero points move by 128. A constant
// gives a constant.
ValueId emit_sign_flip(GraphBuilder& out, ValueId x);
// The quantization of that result.
std::optional<Quantization> with_sign_flipped(const Value& value);

// Of int8 or int16. So that every host makes the same table, `function` should call the maths
// library in float64, and round the result.
ValueId emit_real_function(GraphBuilder& out, ValueId x, const QuantizedType& output,
                           const std::function<float(float)>& function);

// A table of InterpolatedLookup for inputs from `first` to `last`, and for outputs from -1 to 1.
Array unit_interpolation_table(double first, double last, double (*function)(double));

}  // namespace forge
