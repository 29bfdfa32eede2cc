#pragma once

#include "compiler/quantize/observation.h"
#include "compiler/quantize/steps.h"
#include "runtime/params/affine_params.h"

namespace forge::compiler {

// A float32 graph, and the int8 types that its tensors would have, as learnt from samples.
class Calibration {
 public:
  // See find_steps() for the graph's form.
  explicit Calibration(Graph graph);

  const Graph& graph() const { return graph_; }
  const std::vector<Step>& steps() const { return steps_; }
  // The places of the layers among the steps.
  const std::vector<size_t>& layers() const { return layers_; }

  // The float32 graph, with the tensors to be observed as its outputs.
  Graph observed_graph() const;
  void observe(const std::vector<Array>& outputs);
  // After the last run.
  void choose_types();

  // None for a tensor that cannot be quantized.
  std::optional<rt::AffineInput> type_of(ValueId value) const;
  const Observation& observation(ValueId value) const { return observations_.at(value); }
  // Null unless one step alone reads the value's elements.
  const Step* sole_reader(ValueId value) const;

 private:
  void watch(ValueId value, Dim channels);
  std::optional<rt::AffineInput> choose_type(ValueId value) const;
  std::vector<float> images_of_bins(ValueId value) const;

  Graph graph_;
  std::vector<Step> steps_;
  std::vector<size_t> layers_;
  std::map<ValueId, size_t> sole_readers_;
  std::map<ValueId, Observation> observations_;
  std::map<ValueId, rt::AffineInput> types_;
};

// Whether the node asks only for the shape of its input, which the int8 form has too.
bool reads_only_shape(const Node& node);

}  // namespace forge::compiler
