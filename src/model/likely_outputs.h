#pragma once

#include <set>

#include "model/body.h"

namespace forge::model {

// A placeholder, or the end of an input pipeline, which an app replaces with its own data.
bool is_source_of_data(const TfNode& node);

// The tensors that a person would take for the model's results: the ends of the computation that
// starts at the inputs, leaving out training, saving and summaries.
std::vector<Edge> likely_outputs(const Body& body, const std::set<Edge>& fed);

}  // namespace forge::model
