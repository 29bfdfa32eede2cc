#pragma once

#include "compiler/lowering/compress_weights.h"
#include "verify/error_budget.h"

// Which layers can have compact weights within a limit on the outputs' error.
namespace forge::verify {

using WeightPlan = std::vector<compiler::StoredWeights>;

// Compacts a copy of a lowered graph, and runs that.
RunOutputs run_with_weights(Graph graph, const WeightPlan& plan, const Samples& samples);

// Widens the layers that cost the most accuracy, until no output moves by more than `limit` of its
// largest value. Where an output ranks scores, as ArgMax does, the scores count in its place.
void widen_to_limit(const Graph& graph, const Samples& samples, double limit, WeightPlan& plan);

}  // namespace forge::verify
