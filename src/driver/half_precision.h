#pragma once

#include "driver/lower_model.h"
#include "package/run_archive.h"

// --precision fp16: which layers can have it, and what it costs in accuracy.
namespace forge::driver {

// lower_model() for fp16. On the way it chooses the float16 layers, and logs how far the outputs
// move.
void lower_in_halves(Graph& graph, const compiler::Options& options, const ModelToLower& model,
                     package::Accuracy& accuracy, const compiler::Pass& last);

// Whether the run had float16 arithmetic to use.
bool used_halves(const package::RunResult& run);

// Tells the user if a run of float16 layers did not.
void log_half_fallback(const compiler::CompiledModel& library, const package::RunResult& run);

}  // namespace forge::driver
