#include "graph/quantized/tables.h"

#include <algorithm>

#include "runtime/kernels/integer/interpolated_lookup.h"

namespace forge {
namespace {

// Each entry is moved by half of the error at the middle of its segment.
template <typename Real, typename Function>
Array interpolation_table(Real first, Real last, Real output_span, const Function& function) {
  constexpr int kSegments = rt::kInterpolatedTableSize - 1;
  const Real step = (last - first) / kSegments;
  const Real steps_per_unit = 65536 / output_span;
  const auto steps_at = [&](Real x) { return function(x) * steps_per_unit; };
  const QuantizedType entry{DType::i16, 1, 0};

  std::vector<int16_t> table;
  for (int i = 0; i < kSegments; ++i) {
    const Real start = first + static_cast<Real>(i) * step;
    const Real value = std::round(steps_at(start));
    const Real next = steps_at(first + static_cast<Real>(i + 1) * step);
    const Real error = std::round((next + value) / 2) - std::round(steps_at(start + step / 2));
    const Real moved = std::isfinite(error) ? value - std::round(error / 2) : value;
    table.push_back(static_cast<int16_t>(entry.from_steps(moved)));
  }
  table.push_back(static_cast<int16_t>(entry.from_steps(std::round(steps_at(last)))));
  return Array::of(DType::i16, {rt::kInterpolatedTableSize}, table);
}

}  // namespace

ValueId emit_byte_table(GraphBuilder& out, ValueId x, const QuantizedType& output,
                        const std::function<int32_t(int32_t)>& function) {
  if (out.dtype(x) != DType::i8 || output.dtype != DType::i8) {
    throw Error(Fault::model, "its input and its output must both have 8 bits");
  }
  std::vector<int8_t> table;
  for (int bits = 0; bits < 256; ++bits) {
    const int32_t result = function(static_cast<int8_t>(bits));
    table.push_back(static_cast<int8_t>(std::clamp<int32_t>(result, INT8_MIN, INT8_MAX)));
  }
  const ValueId entries = out.constant(Array::of(DType::i8, {256}, table));
  return with_type(out, out.emit(Op::Lookup, {x, entries}), output);
}

std::optional<Quantization> with_sign_flipped(const Value& value) {
  if (!value.quantization) return std::nullopt;
  Quantization moved = *value.quantization;
  for (int32_t& zero_point : moved.zero_points) zero_point += value.dtype == DType::u8 ? -128 : 128;
  return moved;
}

ValueId emit_sign_flip(GraphBuilder& out, ValueId x) {
  const DType type = out.dtype(x) == DType::u8 ? DType::i8 : DType::u8;
  const auto flipped = [&](const Shape& shape, std::string bytes) {
    for (char& byte : bytes) byte = static_cast<char>(byte ^ 0x80);
    return out.constant(Array(type, shape, std::move(bytes)));
  };

  ValueId result = 0;
  if (const std::optional<Array>& constant = out.graph()[x].constant) {
    result = flipped(constant->shape(), std::string(constant->bytes()));
  } else {
    std::string all_bytes;
    for (int bits = 0; bits < 256; ++bits) all_bytes.push_back(static_cast<char>(bits));
    result = out.emit_as(type, Op::Lookup, {x, flipped({256}, all_bytes)});
  }
  out.graph()[result].quantization = with_sign_flipped(out.graph()[x]);
  return result;
}

ValueId emit_real_function(GraphBuilder& out, ValueId x, const QuantizedType& output,
                           const std::function<float(float)>& function) {
  const QuantizedType input = quantized_type_of(out, x);
  if (input.dtype != DType::i16) {
    const float inverse = 1 / output.scale;
    return emit_byte_table(out, x, output, [&](int32_t value) {
      return output.from_steps(std::round(function(input.to_real(value)) * inverse));
    });
  }
  if (output.zero_point != 0) throw Error(Fault::model, "an int16 output's zero point must be 0");
  const Array table =
      interpolation_table(input.to_real(INT16_MIN), input.to_real(INT16_MAX),
                          output.to_real(INT16_MAX) - output.to_real(INT16_MIN), function);
  return with_type(out, out.emit(Op::InterpolatedLookup, {x, out.constant(table)}), output);
}

Array unit_interpolation_table(double first, double last, double (*function)(double)) {
  return interpolation_table(first, last, 2.0, function);
}

}  // namespace forge
