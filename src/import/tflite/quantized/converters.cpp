#include "import/tflite/quantized/converters.h"

namespace forge::tflite {

std::span<const Converter> quantized_converters() {
  return {};
}

}  // namespace forge::tflite
