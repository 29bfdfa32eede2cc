#pragma once

#include "driver/compile_library.h"
#include "package/run_archive.h"

// --precision fp16: which layers can have it, and what it costs in accuracy.
namespace forge::driver {

// Lowers a graph as far as it can go before its float16 layers are chosen.
void lower_for_halves(Graph& graph, const compiler::Options& options);

// Chooses them for each model that asks for fp16, logs how far the outputs move, and lowers the
// rest of the way.
void finish_half_models(std::vector<compiler::Part>& parts, const std::vector<ModelSpec>& models,
                        const std::vector<InputNames>& input_names, package::Accuracy& accuracy);

// Whether the run had float16 arithmetic to use.
bool used_halves(const package::RunResult& run);

// Tells the user if a run of float16 layers did not.
void log_half_fallback(const compiler::CompiledModel& library, const package::RunResult& run);

}  // namespace forge::driver
