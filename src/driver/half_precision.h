#pragma once

#include "compiler/pipeline.h"
#include "driver/compile_library.h"
#include "package/run_archive.h"

// --precision fp16: which layers can have it, and what it costs in accuracy.
namespace forge::driver {

// As compiler::lower_through(). On the way it chooses the float16 layers, logs how far the outputs
// move, and adds that to `accuracy`. `index` is the model's place in its library, and samples.h
// explains `library_inputs`.
void lower_in_halves(Graph& graph, const compiler::Options& options, const ModelSpec& model,
                     size_t index, const InputNames& input_names,
                     const std::vector<compiler::Port>& library_inputs, package::Accuracy& accuracy,
                     const compiler::Pass& last = compiler::pipeline().back());

// Whether the run had float16 arithmetic to use.
bool used_halves(const package::RunResult& run);

// Tells the user if a run of float16 layers did not.
void log_half_fallback(const compiler::CompiledModel& library, const package::RunResult& run);

}  // namespace forge::driver
