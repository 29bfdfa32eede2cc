#pragma once

#include "compiler/quantize/layer_weights.h"
#include "graph/graph.h"

// The nodes of a float32 graph's main block, by what int8 can do for them.
namespace forge::compiler {

enum class Role {
  other,           // it stays float32
  layer,           // a convolution or a matrix product with constant weights
  table,           // an elementwise function of one tensor
  channel_affine,  // a scale and an offset for each channel, as of a batch norm on its own
  sum,
  product,
  average,  // with a scale of its own
  blend,    // a small average pool or a bilinear resizing, which keeps its input's scale
  move,     // each output is one of input 0's elements, or zero
  concat,
};

struct Step {
  Node node;
  Role role = Role::other;
  std::vector<ValueId> operands = {};  // the inputs that its integer form takes as int8
  // A table or a channel affine is the whole function from here, through earlier ones of its kind.
  ValueId source = 0;
  std::optional<FloatWeights> weights = {};  // of a layer or a channel affine
  // A layer's residual and activation are steps of their own, which follow it. If it stays
  // float32, this node does the work of all.
  std::optional<Node> fused = {};
  size_t followers = 0;
};

// The graph's scales and biases must be fused, and its weights not yet packed. It gains the values
// between a layer and its followers.
std::vector<Step> find_steps(Graph& graph);

// What a table gives for those values of its source. `tables` are the earlier ones, by output.
std::optional<Array> evaluate_table(const Graph& graph, const Step& table, const Array& source,
                                    const std::map<ValueId, Array>& tables);

}  // namespace forge::compiler
