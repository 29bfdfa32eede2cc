#include "verify/calibrator.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "compiler/pipeline.h"
#include "compiler/quantize/integer_graph.h"
#include "graph/op_cost.h"
#include "support/quiet_log.h"

namespace forge::verify {
namespace {

using compiler::IntegerPlan;

// Calibration stops once it has seen so many activations, which takes a few seconds.
constexpr double kMaxObservedElements = 1e9;
constexpr size_t kMinCalibratedRuns = 48;
// Each layer is tried alone, on as many runs as this many MACs in all allow.
constexpr double kMaxProbedMacs = 2e11;
constexpr size_t kMinProbedRuns = 4;
constexpr size_t kMaxProbedRuns = 64;

// So that every x86-64 host with AVX2 sees the same floats, and writes the same Program.
rt::CpuFeatures common_cpu() {
  return rt::detect_cpu_features() & rt::CpuFeatures::avx2;
}

size_t runs_within(double budget, double cost_of_run, size_t fewest, size_t most) {
  const double runs = std::min(budget / std::max(cost_of_run, 1.0), static_cast<double>(most));
  return std::max(static_cast<size_t>(runs), fewest);
}

}  // namespace

Calibrator::Calibrator(const Graph& graph, const compiler::Options& options)
    : options_(options), calibration_(graph) {
  options_.weights = compiler::Weights::f32;
}

// The build itself gives the compiler's warnings.
Graph Calibrator::lowered(Graph graph) const {
  const log::Quiet quiet;
  compiler::lower_quantized(graph, options_, compiler::pipeline().back());
  return graph;
}

RunOutputs Calibrator::run(Graph graph, const Samples& samples) const {
  return run_samples(lowered(std::move(graph)), samples, common_cpu());
}

size_t Calibrator::calibrate(Samples samples) {
  const Graph observed = lowered(calibration_.observed_graph());
  double elements = 0;
  const RunOutputs first = run_samples(observed, {{samples.at(0).at(0)}}, common_cpu());
  for (const Array& tensor : first[0]) elements += static_cast<double>(tensor.count());
  const Samples used = take_runs(samples, runs_within(kMaxObservedElements, elements,
                                                      kMinCalibratedRuns, count_runs(samples)));
  for_each_run(observed, used, common_cpu(),
               [&](const std::vector<Array>& outputs) { calibration_.observe(outputs); });
  calibration_.choose_types();
  return count_runs(used);
}

OutputError Calibrator::error_of(const IntegerPlan& plan, const Graph& scored,
                                 const Samples& samples, const RunOutputs& expected) const {
  Graph graph = compiler::integer_graph(calibration_, plan);
  graph.main.results = scored.main.results;
  graph.output_names = scored.output_names;
  return worst_error(lowered(std::move(graph)), samples, expected, common_cpu());
}

// Errors add up as their squares. Of two layers that harm alike, the smaller is better spared.
std::vector<double> Calibrator::layer_costs(const Graph& scored, const Samples& all) const {
  std::vector<double> macs;
  for (const size_t place : calibration_.layers()) {
    const compiler::Step& layer = calibration_.steps()[place];
    macs.push_back(count_macs(scored, layer.node).value_or(layer.weights->filter.count()));
  }
  const double total = std::accumulate(macs.begin(), macs.end(), 1.0);
  const auto layers = static_cast<double>(macs.size());
  Samples rest = all;
  const Samples samples =
      take_runs(rest, runs_within(kMaxProbedMacs, total * layers, kMinProbedRuns, kMaxProbedRuns));
  const RunOutputs expected = run(scored, samples);
  std::vector<double> costs;
  for (size_t layer = 0; layer < macs.size(); ++layer) {
    const double error =
        error_of(compiler::plan_one_layer(calibration_, layer), scored, samples, expected).mean;
    costs.push_back(error * error / (macs[layer] / total + 1 / layers));
  }
  return costs;
}

void Calibrator::keep_to_limit(const Samples& held_out, double limit) {
  std::set<ValueId> weights;
  for (const size_t place : calibration_.layers())
    weights.insert(calibration_.steps()[place].node.inputs[1]);
  const Graph scored = with_scores_as_outputs(calibration_.graph(),
                                              [&](ValueId id) { return weights.contains(id); });
  const RunOutputs expected = run(scored, held_out);
  const auto suffices = [&](std::span<const size_t> float_layers) {
    const IntegerPlan plan = compiler::plan_integers(calibration_, float_layers);
    return error_of(plan, scored, held_out, expected).mean <= limit;
  };
  if (!suffices({}))
    float_layers_ = fewest_layers_to_spare(layer_costs(scored, held_out), suffices);
}

size_t Calibrator::integer_layer_count() const {
  const IntegerPlan plan = compiler::plan_integers(calibration_, float_layers_);
  return std::ranges::count_if(calibration_.layers(),
                               [&](size_t place) -> bool { return plan.is_integer[place]; });
}

std::vector<std::string> Calibrator::float_layers() const {
  const IntegerPlan whole = compiler::plan_integers(calibration_, {});
  const IntegerPlan plan = compiler::plan_integers(calibration_, float_layers_);
  std::vector<std::string> names;
  for (const size_t place : calibration_.layers()) {
    if (whole.is_integer[place] && !plan.is_integer[place])
      names.push_back(calibration_.steps()[place].node.origin.name);
  }
  return names;
}

std::vector<std::string> Calibrator::layers_without_range() const {
  std::vector<std::string> names;
  for (const size_t place : calibration_.layers()) {
    const Node& node = calibration_.steps()[place].node;
    if (!calibration_.type_of(node.inputs[0]) || !calibration_.type_of(node.outputs[0]))
      names.push_back(node.origin.name);
  }
  return names;
}

std::vector<OutputError> Calibrator::errors(const Samples& samples) const {
  return output_errors(run(integer_graph(), samples), run(calibration_.graph(), samples));
}

Graph Calibrator::integer_graph() const {
  return compiler::integer_graph(calibration_,
                                 compiler::plan_integers(calibration_, float_layers_));
}

}  // namespace forge::verify
