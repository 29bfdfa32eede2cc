#include "import/tflite/quantized/converters.h"

#include <vector>

#include "import/tflite/quantized/families.h"

namespace forge::tflite {

std::span<const Converter> quantized_converters() {
  static const std::vector<Converter> kAll = [] {
    std::vector<Converter> all;
    for (const auto family :
         {quantized_binary_ops, quantized_conv_ops, quantized_matmul_ops, quantized_recurrent_ops,
          quantized_reduction_ops, quantized_storage_ops, quantized_unary_ops}) {
      const std::span<const Converter> converters = family();
      all.insert(all.end(), converters.begin(), converters.end());
    }
    return all;
  }();
  return kAll;
}

}  // namespace forge::tflite
