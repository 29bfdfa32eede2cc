#pragma once

#include <functional>
#include <span>

#include "compiler/compile.h"
#include "inspect/local_session.h"

// What an approximation of a model costs in accuracy, and which layers must be spared it.
namespace forge::verify {

// The default limit on an output's error, as a share of its largest value.
constexpr double kDefaultMaxError = 0.05;

// The inputs of one session's consecutive runs.
using SampleRuns = std::vector<std::vector<Array>>;
// Each starts from the model's first state.
using Samples = std::vector<SampleRuns>;
// By run, and then by output.
using RunOutputs = std::vector<std::vector<Array>>;

size_t count_runs(const Samples& samples);
// Removes the first `count` runs, and gives them.
Samples take_runs(Samples& samples, size_t count);

// Runs a lowered graph, and hands over each run's outputs. Every call draws the same random
// numbers.
void for_each_run(Graph graph, const Samples& samples, rt::CpuFeatures cpu,
                  const std::function<void(std::vector<Array>)>& take_outputs);
RunOutputs run_samples(Graph graph, const Samples& samples,
                       rt::CpuFeatures cpu = rt::detect_cpu_features());

// A run's error is that of its worst element, as a share of the output's largest value in any run.
// It is infinite if the shape changes, or a NaN appears.
struct OutputError {
  double largest = 0;  // of the runs' errors
  double mean = 0;
  std::string mismatch = {};  // why it is infinite
};

std::vector<OutputError> output_errors(const RunOutputs& actual, const RunOutputs& expected);

// The worst of the outputs' errors. It is infinite if the graph cannot run, as when one of the
// model's own checks fails.
OutputError worst_error(Graph graph, const Samples& samples, const RunOutputs& expected,
                        rt::CpuFeatures cpu = rt::detect_cpu_features());

// The least rounding can swap two scores that are all but tied, and so says nothing of a layer.
// This gives the graph the scores as outputs, in place of what follows from their order, as from an
// ArgMax. `is_of_layer` is true for an operand of each layer that will be approximated.
Graph with_scores_as_outputs(Graph graph, const std::function<bool(ValueId)>& is_of_layer);

// Layers are numbered from 0. There is one for each cost, which is how much it harms the outputs by
// itself. Gives the fewest of the costliest ones with which `suffices` holds. It must hold with
// all of them, and not with none.
std::vector<size_t> fewest_layers_to_spare(
    const std::vector<double>& costs, const std::function<bool(std::span<const size_t>)>& suffices);

}  // namespace forge::verify
