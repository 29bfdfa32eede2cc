#pragma once

#include "compiler/analysis/matmul_like.h"

namespace forge::compiler {

// Whether a convolution's or a MatMul's weights look like the outcome of training: dense, of both
// signs, and off any coarse grid. Its sums then depend on the order of adding, so no model can rely
// on their last bits.
//
// A filter that someone wrote down, such as a box, a Sobel operator or a selection of channels,
// gives exact sums and exact zeros, and models do rely on those.
bool has_trained_weights(const Graph& graph, const Node& node, const MatMulLike& matmul);
// The same for a matrix that PackPanels has laid out.
bool are_trained_panels(const Value& panels);

}  // namespace forge::compiler
