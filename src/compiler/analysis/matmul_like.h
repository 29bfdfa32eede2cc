#pragma once

#include "graph/graph.h"

namespace forge::compiler {

// What fusing and packing need to know of a float32 Conv, ConvTranspose or MatMul.
struct MatMulLike {
  Shape weights;    // input 1's, fully known
  size_t operands;  // the inputs before the bias
  int min_rank;     // of the output
  Dim channels;     // of the output
  // The shape in which a vector of those channels broadcasts against the weights.
  std::vector<int64_t> channel_shape;
};

// None for any other node, for a malformed one, and for a MatMul with a batch of weights.
std::optional<MatMulLike> as_matmul_like(const Graph& graph, const Node& node);

}  // namespace forge::compiler
