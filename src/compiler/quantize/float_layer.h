#pragma once

#include <map>

#include "compiler/quantize/layer_weights.h"
#include "graph/graph.h"

namespace forge::compiler {

// Reads the layers of a graph whose scales and biases are fused, but whose weights are not packed.
class FloatLayerReader {
 public:
  explicit FloatLayerReader(const Graph& graph);

  // None unless the node is a float32 Conv, ConvTranspose or MatMul that the int8 microkernels can
  // do, with finite weights that are known at build time.
  std::optional<FloatWeights> weights_of(const Node& node) const;

 private:
  std::optional<Array> evaluate(ValueId value) const;
  std::optional<Array> finite_constant(ValueId value) const;

  const Graph& graph_;
  // The work on constants that was not folded, such as the widening of float16 weights.
  std::map<ValueId, const Node*> derived_;
};

}  // namespace forge::compiler
