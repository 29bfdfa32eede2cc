#pragma once

#include <map>
#include <string_view>

#include "import/tflite/convert/lite_op.h"

namespace forge::tflite {

// From the table for floats and plain integers, in ops/. Null for an op that has no converter.
const Converter* find_converter(std::string_view op);

// For an op with a quantized input or output: from the table in quantized/, or else a converter
// that takes any tensors.
const Converter* find_quantized_converter(std::string_view op);

// Each op that has a converter, and its family.
std::map<std::string_view, std::string_view> converted_ops();

}  // namespace forge::tflite
