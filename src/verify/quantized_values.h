#pragma once

#include <algorithm>
#include <cmath>

#include "compiler/compile.h"

namespace forge::verify {

// The integers of an input that stand for real numbers, and not for indices or counts.
struct QuantizedValues {
  double lowest;
  double highest;
  double zero_point = 0;
  double scale = 1;

  double clamp(double value) const { return std::clamp(value, lowest, highest); }
  // Rounds as LiteRT's QUANTIZE does. A NaN becomes zero.
  double quantize(double real) const {
    const float steps = static_cast<float>(real) / static_cast<float>(scale);
    return clamp(zero_point + (std::isnan(steps) ? 0 : std::round(steps)));
  }
};

// None unless it has 8 or 16 bits and one scale. Bytes with no scale are taken for pixels.
inline std::optional<QuantizedValues> quantized_values(const compiler::Port& port) {
  std::optional<QuantizedValues> values;
  if (port.dtype == DType::u8) values = {0, UINT8_MAX};
  if (!port.has_one_scale()) return values;
  if (port.dtype == DType::i8) values = {INT8_MIN, INT8_MAX};
  if (port.dtype == DType::i16) values = {INT16_MIN, INT16_MAX};
  if (!values) return values;
  values->zero_point = port.quantization->zero_point();
  values->scale = port.quantization->scale();
  return values;
}

}  // namespace forge::verify
