#pragma once

#include <set>

#include "import/tensorflow/format/body.h"

namespace forge::tensorflow {

// The tensors that a person would take for the model's results: the ends of the computation that
// starts at the inputs, leaving out training, losses, metrics, saving and summaries. The nodes from
// `first_inlined` on were a function's.
std::vector<Edge> likely_outputs(const Body& body, const std::set<Edge>& fed, int first_inlined);

}  // namespace forge::tensorflow
