#include "graph/quantized/quantized_type.h"

#include <fmt/format.h>

#include <algorithm>

namespace forge {

int32_t QuantizedType::lowest() const {
  return -highest() - 1;
}

int32_t QuantizedType::highest() const {
  return dtype == DType::i8 ? INT8_MAX : dtype == DType::i16 ? INT16_MAX : INT32_MAX;
}

int32_t QuantizedType::from_steps(double steps) const {
  const double value = steps + zero_point;
  return value > lowest() ? static_cast<int32_t>(std::min<double>(value, highest())) : lowest();
}

QuantizedType quantized_type(DType dtype, const std::optional<Quantization>& quantization) {
  const auto refuse = [&](std::string_view fault) {
    throw Error(Fault::model, fmt::format("an operand of {} {}", rt::dtype_name(dtype), fault));
  };
  if (dtype != DType::i8 && dtype != DType::i16 && dtype != DType::i32) {
    refuse("is not of a supported quantized type");
  }
  if (!quantization) refuse("has no scale, though others of the op are quantized");
  if (quantization->is_per_channel()) refuse("has a scale for each channel, but needs just one");
  const QuantizedType type{dtype, quantization->scale(), quantization->zero_point()};
  if (type.scale > 0 && std::fpclassify(type.scale) == FP_SUBNORMAL) {
    refuse("has a scale of almost 0; calibrate the model on data for which it is not always 0");
  }
  if (!std::isnormal(type.scale) || type.scale < 0) refuse("has a scale that is not positive");
  if (type.zero_point < type.lowest() || type.zero_point > type.highest()) {
    refuse("has a zero point out of range");
  }
  return type;
}

QuantizedType quantized_type_of(GraphBuilder& out, ValueId value) {
  return quantized_type(out.dtype(value), out.graph()[value].quantization);
}

ValueId with_type(GraphBuilder& out, ValueId value, const QuantizedType& type) {
  out.graph()[value].quantization = Quantization{{type.scale}, {type.zero_point}};
  return value;
}

rt::Requantization requantization(const QuantizedType& output, Interval clamp,
                                  rt::Rounding rounding) {
  const auto limit = [&](float real) { return output.from_steps(std::round(real / output.scale)); };
  return {rounding, output.zero_point, limit(clamp.low), limit(clamp.high)};
}

std::optional<int> exact_log2(float scale) {
  const double exponent = std::log2(double{scale});
  if (std::abs(exponent - std::round(exponent)) >= 1e-3) return std::nullopt;
  return static_cast<int>(std::round(exponent));
}

}  // namespace forge
