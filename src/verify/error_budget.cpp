#include "verify/error_budget.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "verify/compare.h"

namespace forge::verify {
namespace {

bool ranks_scores(const Node& node) {
  return is_one_of(node.op, {Op::ArgMax, Op::ArgMin, Op::TopK, Op::Multinomial,
                             Op::NonMaxSuppression, Op::SoftNonMaxSuppression,
                             Op::NonMaxSuppressionWithOverlaps, Op::CombinedNonMaxSuppression});
}

// Calls visit(id) on what the node uses, in its blocks too.
template <typename Visit>
void for_each_operand(const Node& node, const Visit& visit) {
  std::ranges::for_each(node.inputs, visit);
  for (const Block& outer : node.blocks) {
    for_each_block(outer, [&](const Block& block) {
      for (const Node& inner : block.nodes) std::ranges::for_each(inner.inputs, visit);
      std::ranges::for_each(block.results, visit);
    });
  }
}

OutputError error_of_output(const RunOutputs& actual, const RunOutputs& expected, size_t output) {
  OutputError error;
  double scale = 0;
  for (size_t run = 0; run < expected.size(); ++run) {
    const Comparison found = compare(actual[run][output], expected[run][output],
                                     {.limit = HUGE_VAL, .covers_integers = true});
    if (!found.passed) return {HUGE_VAL, HUGE_VAL, found.message};
    scale = std::max(scale, found.largest_value);
    error.largest = std::max(error.largest, found.largest_difference);
    error.mean += found.largest_difference / static_cast<double>(expected.size());
  }
  if (error.largest == 0) return error;
  return {error.largest / scale, error.mean / scale};
}

}  // namespace

size_t count_runs(const Samples& samples) {
  size_t count = 0;
  for (const SampleRuns& runs : samples) count += runs.size();
  return count;
}

Samples take_runs(Samples& samples, size_t count) {
  Samples taken;
  for (SampleRuns& runs : samples) {
    if (count == 0) break;
    const auto end = runs.begin() + static_cast<ptrdiff_t>(std::min(count, runs.size()));
    count -= taken.emplace_back(runs.begin(), end).size();
    runs.erase(runs.begin(), end);
  }
  std::erase_if(samples, [](const SampleRuns& runs) { return runs.empty(); });
  return taken;
}

void for_each_run(Graph graph, const Samples& samples, rt::CpuFeatures cpu,
                  const std::function<void(std::vector<Array>)>& take_outputs) {
  const bool has_state = !graph.variables.empty();
  std::vector<compiler::Part> parts;
  parts.push_back({"", std::move(graph)});
  const compiler::CompiledModel model = compiler::link(parts);
  std::optional<inspect::LocalSession> session;
  for (const SampleRuns& runs : samples) {
    if (has_state || !session) session.emplace(model, inspect::SessionOptions{.cpu = cpu});
    for (const std::vector<Array>& inputs : runs) {
      session->set_inputs(inputs);
      session->run();
      take_outputs(session->outputs());
    }
  }
}

RunOutputs run_samples(Graph graph, const Samples& samples, rt::CpuFeatures cpu) {
  RunOutputs runs;
  for_each_run(std::move(graph), samples, cpu,
               [&](std::vector<Array> outputs) { runs.push_back(std::move(outputs)); });
  return runs;
}

std::vector<OutputError> output_errors(const RunOutputs& actual, const RunOutputs& expected) {
  std::vector<OutputError> errors(expected.at(0).size());
  for (size_t i = 0; i < errors.size(); ++i) errors[i] = error_of_output(actual, expected, i);
  return errors;
}

OutputError worst_error(Graph graph, const Samples& samples, const RunOutputs& expected,
                        rt::CpuFeatures cpu) {
  RunOutputs actual;
  try {
    actual = run_samples(std::move(graph), samples, cpu);
  } catch (const Error& error) {
    return {HUGE_VAL, HUGE_VAL, error.what()};
  }
  OutputError worst;
  for (const OutputError& error : output_errors(actual, expected)) {
    if (!error.mismatch.empty()) return error;
    worst = {std::max(worst.largest, error.largest), std::max(worst.mean, error.mean)};
  }
  return worst;
}

Graph with_scores_as_outputs(Graph graph, const std::function<bool(ValueId)>& is_of_layer) {
  std::set<ValueId> ranked;
  std::vector<ValueId> results;
  for (const Node& node : graph.main.nodes) {
    bool is_ranked = ranks_scores(node);
    bool is_layer = false;
    for_each_operand(node, [&](ValueId id) {
      is_ranked = is_ranked || ranked.contains(id);
      is_layer = is_layer || is_of_layer(id);
    });
    // A later layer must still be measured.
    if (!is_ranked || is_layer) continue;
    ranked.insert(node.outputs.begin(), node.outputs.end());
    for (const ValueId id : node.inputs) {
      const bool is_score = is_float(graph[id].dtype) && !graph[id].is_fixed();
      if (is_score && !ranked.contains(id)) results.push_back(id);
    }
  }
  for (const ValueId id : graph.main.results) {
    if (!ranked.contains(id) || results.empty()) results.push_back(id);
  }
  graph.main.results = results;
  graph.output_names.resize(results.size());
  return graph;
}

std::vector<size_t> fewest_layers_to_spare(
    const std::vector<double>& costs,
    const std::function<bool(std::span<const size_t>)>& suffices) {
  std::vector<size_t> layers(costs.size());
  std::iota(layers.begin(), layers.end(), 0);
  std::ranges::stable_sort(layers, std::greater(), [&](size_t layer) { return costs[layer]; });
  size_t too_few = 0;
  size_t enough = layers.size();
  while (too_few + 1 < enough) {
    const size_t count = (too_few + enough) / 2;
    (suffices(std::span(layers).first(count)) ? enough : too_few) = count;
  }
  layers.resize(enough);
  return layers;
}

}  // namespace forge::verify
