#pragma once

#include "compiler/quantize/integer_plan.h"
#include "verify/error_budget.h"

namespace forge::verify {

// Post-training quantization: it runs a float32 graph on samples, to learn its tensors' ranges and
// which layers must stay float32.
class Calibrator {
 public:
  // The graph is lowered through compiler::last_pass_before_quantizing().
  Calibrator(const Graph& graph, const compiler::Options& options);

  size_t layer_count() const { return calibration_.layers().size(); }

  // The rest must follow this. A large model takes only the first of the runs, and gives how many.
  size_t calibrate(Samples samples);

  // Keeps the layers that cost the most accuracy in float32, until no output's mean error on
  // `held_out` is over the limit. Where an output ranks scores, the scores count in its place.
  void keep_to_limit(const Samples& held_out, double limit);

  size_t integer_layer_count() const;
  // The names of those that would be int8 but for their accuracy, in the graph's order.
  std::vector<std::string> float_layers() const;
  // Those whose input or result has no range that int8 can hold.
  std::vector<std::string> layers_without_range() const;
  std::vector<OutputError> errors(const Samples& samples) const;
  // For compiler::lower_quantized().
  Graph integer_graph() const;

 private:
  Graph lowered(Graph graph) const;
  RunOutputs run(Graph graph, const Samples& samples) const;
  std::vector<double> layer_costs(const Graph& scored, const Samples& samples) const;
  OutputError error_of(const compiler::IntegerPlan& plan, const Graph& scored,
                       const Samples& samples, const RunOutputs& expected) const;

  compiler::Options options_;
  compiler::Calibration calibration_;
  std::vector<size_t> float_layers_;
};

}  // namespace forge::verify
