#include "verify/weight_budget.h"

#include <set>

namespace forge::verify {
namespace {

using compiler::Weights;

Graph with_weights(Graph graph, const WeightPlan& plan) {
  compiler::compress_weights(graph, plan);
  return graph;
}

class Budget {
 public:
  Budget(Graph graph, const Samples& samples, double limit)
      : graph_(std::move(graph)),
        samples_(samples),
        limit_(limit),
        exact_(run_samples(graph_, samples)) {}

  bool allows(const WeightPlan& plan) const { return error_of(plan) <= limit_; }

  // Gives the fewest layers their format in `wide`, which is within the limit, the worst first.
  void widen(WeightPlan& plan, const WeightPlan& wide) const {
    if (allows(plan)) return;
    std::vector<size_t> narrow;
    std::vector<double> costs;
    // Among the wide layers rather than float32 ones, each trial has a fraction of the bytes to
    // link.
    const RunOutputs of_wide = run_with_weights(graph_, wide, samples_);
    for (size_t i = 0; i < plan.size(); ++i) {
      if (plan[i].format == wide[i].format) continue;
      narrow.push_back(i);
      WeightPlan trial = wide;
      trial[i] = plan[i];
      costs.push_back(worst_error(with_weights(graph_, trial), samples_, of_wide).largest);
    }
    const auto widened = [&](std::span<const size_t> layers) {
      WeightPlan result = plan;
      for (const size_t layer : layers) result[narrow[layer]] = wide[narrow[layer]];
      return result;
    };
    plan = widened(fewest_layers_to_spare(
        costs, [&](std::span<const size_t> layers) { return allows(widened(layers)); }));
  }

 private:
  double error_of(const WeightPlan& plan) const {
    return worst_error(with_weights(graph_, plan), samples_, exact_).largest;
  }

  Graph graph_;
  const Samples& samples_;
  double limit_;
  RunOutputs exact_;
};

WeightPlan no_narrower_than(Weights format, const Graph& graph, WeightPlan plan) {
  for (compiler::StoredWeights& stored : plan) {
    if (stored.format != Weights::f32) stored.format = nearest_format(graph, stored, format);
  }
  return plan;
}

}  // namespace

RunOutputs run_with_weights(Graph graph, const WeightPlan& plan, const Samples& samples) {
  return run_samples(with_weights(std::move(graph), plan), samples);
}

void widen_to_limit(const Graph& graph, const Samples& samples, double limit, WeightPlan& plan) {
  std::set<ValueId> weights;
  for (const compiler::StoredWeights& stored : plan) weights.insert(stored.value);
  const auto is_weights = [&](ValueId id) { return weights.contains(id); };
  const Budget budget(with_scores_as_outputs(graph, is_weights), samples, limit);
  if (budget.allows(plan)) return;
  WeightPlan halves = no_narrower_than(Weights::f16, graph, plan);
  budget.widen(halves, no_narrower_than(Weights::f32, graph, plan));
  for (size_t i = 0; i < plan.size(); ++i) {
    if (halves[i].format == Weights::f32) plan[i] = halves[i];
  }
  // Only int4 has a step between.
  WeightPlan bytes = plan;
  for (compiler::StoredWeights& stored : bytes) {
    if (stored.format == Weights::i4) stored.format = Weights::i8;
  }
  budget.widen(bytes, halves);
  for (size_t i = 0; i < plan.size(); ++i) {
    if (bytes[i].format != Weights::i8) plan[i] = bytes[i];
  }
  budget.widen(plan, bytes);
}

}  // namespace forge::verify
