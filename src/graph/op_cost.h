#pragma once

#include <optional>

#include "graph/graph.h"

namespace forge {

// The cost column of the op table. Each rule counts a step's multiply-accumulates as the model
// writes them, so a kernel that saves some, as Winograd's does, can seem faster than the processor.
// It gives NaN if it needs a free dimension.
namespace op_cost {

// The work grows only as the operands do.
constexpr double (*linear)(rt::Context&) = nullptr;
// It grows faster, but is no convolution or matrix multiplication.
double superlinear(rt::Context& step);

double conv(rt::Context& step);
double conv_transpose(rt::Context& step);
double packed_conv(rt::Context& step);
double conv_chain(rt::Context& step);
double matmul(rt::Context& step);
double packed_qconv(rt::Context& step);
double qconv_chain(rt::Context& step);
double qmatmul(rt::Context& step);
double packed_matmul(rt::Context& step);
double einsum(rt::Context& step);
double attention(rt::Context& step);
double recurrence(rt::Context& step);

}  // namespace op_cost

// With a free batch taken as 1. None if the node has MACs, but its shapes do not tell how many.
std::optional<double> count_macs(const Graph& graph, const Node& node);

}  // namespace forge
