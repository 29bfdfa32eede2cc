#pragma once

#include "graph/array.h"
#include "import/tflite/format/model.h"

namespace forge::tflite {

// Whether the file gives the tensor's elements, which it does too if there are none.
bool is_constant(const Tensor& tensor);

// A constant's elements, dense, and with a byte for each packed integer. For a tensor with no data
// they stand for zero. Throws the reason if the data does not fit the shape.
Array to_array(const Tensor& tensor, Allowance& allowance);

}  // namespace forge::tflite
