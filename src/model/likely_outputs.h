#pragma once

#include <set>

#include "model/body.h"

namespace forge::model {

// The tensors that a person would take for the model's results: the ends of the computation that
// starts at the inputs, leaving out training, losses, metrics, saving and summaries. The nodes from
// `first_inlined` on were a function's.
std::vector<Edge> likely_outputs(const Body& body, const std::set<Edge>& fed, int first_inlined);

}  // namespace forge::model
