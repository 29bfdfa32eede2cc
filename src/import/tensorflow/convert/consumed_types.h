#pragma once

#include "import/tensorflow/format/body.h"

namespace forge::tensorflow {

// The types that nodes declare for their inputs. They tell that of a tensor whose own op is
// unknown.
// DType::invalid stands for a consumer that has no attributes, and is taken to mean float32.
std::map<Edge, DType> consumed_types(const Body& body);

}  // namespace forge::tensorflow
