#pragma once

#include "graph/rewriter.h"
#include "runtime/params/affine_params.h"
#include "runtime/params/integer_params.h"

// The rewrite rules for integer ops, in the pipeline's order. None of them changes what integer
// ops give.
namespace forge::compiler {

// Elementwise ops that all depend on one tensor of bytes become one Lookup, such as a quantized
// x * sigmoid(x), or float32 ops between an AffineDequantize and an AffineQuantize.
Rewriter::Rule table_fuser();

// A QAdd or QLinearAdd of int8 becomes a ScaledSum that gives the same for every pair of operands,
// if there is one.
void fit_scaled_sum(Rewriter& graph, const Node& node);
// The one with the real factors, which may differ next to a tie. None if they are too large.
std::optional<rt::ScaledSumParams> nearest_scaled_sum(const rt::QLinearPairParams& add);

// A QConvTranspose of int8 becomes a QConv with channels for each phase of the stride, which are
// then interleaved.
void split_qconv_transpose(Rewriter& graph, const Node& node);
// Whether that will take one of those shapes. The reference kernel is slower than float32.
bool can_split_transpose(const rt::WindowParams& window, const Shape& filter, const Shape& input,
                         const Shape& output);
// The sizes operand of such an op: the input's batch, and then the output's known sizes.
ValueId emit_batch_sizes(GraphBuilder& out, ValueId input, const Shape& output);

// An int8 GEMM or convolution goes on the microkernels, and takes in a Lookup and a ScaledSum
// after it.
void pack_integer_layer(Rewriter& graph, const Node& node);

}  // namespace forge::compiler
