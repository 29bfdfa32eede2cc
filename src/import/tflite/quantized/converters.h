#pragma once

#include <span>

#include "import/tflite/convert/lite_op.h"

namespace forge::tflite {

// For ops with a quantized input or output. They come before the converters of ops/.
std::span<const Converter> quantized_converters();

}  // namespace forge::tflite
