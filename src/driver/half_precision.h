#pragma once

#include "driver/compile_library.h"

// --precision fp16: which layers can have it, and what it costs in accuracy.
namespace forge::driver {

// Lowers a graph as far as it can go before its float16 layers are chosen.
void lower_for_halves(Graph& graph, const compiler::Options& options);

// Chooses them for each model that asks for fp16, logs how far the outputs move, and lowers the
// rest of the way.
void finish_half_models(std::vector<compiler::Part>& parts, const std::vector<ModelSpec>& models,
                        const std::vector<InputNames>& input_names, package::Accuracy& accuracy);

}  // namespace forge::driver
