#pragma once

#include <span>

#include "import/tflite/convert/lite_op.h"

// Each is defined in the file of its name.
namespace forge::tflite {

std::span<const Converter> quantized_binary_ops();
std::span<const Converter> quantized_conv_ops();
std::span<const Converter> quantized_matmul_ops();
std::span<const Converter> quantized_recurrent_ops();
std::span<const Converter> quantized_reduction_ops();
std::span<const Converter> quantized_storage_ops();
std::span<const Converter> quantized_unary_ops();

}  // namespace forge::tflite
