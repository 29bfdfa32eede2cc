#pragma once

#include <map>

#include "import/tensorflow/convert/tf_op.h"

namespace forge::tensorflow {

// Null for an op that has no converter.
const Converter* find_converter(std::string_view op);
// Each op that has a converter, and its family.
std::map<std::string_view, std::string_view> converted_ops();

// Checks the inputs against the converter's, and gives the op's type. Throws the reason.
DType check_signature(const Converter& rule, const Graph& graph,
                      const std::vector<ValueId>& inputs);

}  // namespace forge::tensorflow
