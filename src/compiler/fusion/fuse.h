#pragma once

#include <algorithm>

#include "graph/rewriter.h"

// The rewrite rules, in the pipeline's order. Each is called on every node.
namespace forge::compiler {

// Whether each element of a fixed float32 value is an ordinary one, by some test. Weights that are
// left out are taken to be.
template <typename Test>
bool holds_for_weights(const Value& value, const Test& test) {
  return value.is_prepared || std::ranges::all_of(value.constant->elements<float>(), test);
}

// Removes slices and pads that change nothing, squares by multiplying, and gives an elementwise op
// the one number that a Fill repeats.
Rewriter::Rule arithmetic_simplifier();

// The arithmetic that spells out a Swish, HardSwish, Gelu, GeluTanh or Mish becomes that op.
void fuse_activation(Rewriter& graph, const Node& node);

// A list that holds the rows of a tensor is made straight from it, and stacking it gives that back.
void fuse_lists(Rewriter& graph, const Node& node);
// The list that a ListReserve would be with these rows as its first items.
ValueId emit_list_of_rows(GraphBuilder& out, const Node& reserve, ValueId rows, bool may_grow);

// A While over a recurrent cell becomes a Recurrence, after the work that needs no state.
void fuse_recurrence(Rewriter& graph, const Node& node);

// A Shape or a ZerosLike reads an earlier tensor with the same sizes, where that saves work.
Rewriter::Rule shape_tracer();
// The length of an axis, as an int32.
ValueId emit_size(GraphBuilder& out, ValueId tensor, int axis);

// The batch norm that Keras 2 uses for a layer norm becomes the arithmetic of one.
void expand_row_batch_norm(Rewriter& graph, const Node& node);

// The arithmetic that spells out a layer norm or an RMS norm becomes a LayerNorm.
Rewriter::Rule norm_fuser();

// A MatMul between Reshapes that only merge and part its rows, as in tensordot, loses them.
void drop_row_reshapes(Rewriter& graph, const Node& node);

// An Einsum of two operands becomes a MatMul between Transposes.
void lower_einsum(Rewriter& graph, const Node& node);

// A view of a MatMul's result moves past the biases, scales and activations that follow it.
void sink_matmul_view(Rewriter& graph, const Node& node);

// A MatMul between views that merge its batch and split it again loses them.
void split_matmul_batch(Rewriter& graph, const Node& node);

// The Concat that lengthens a decoder's cache becomes a GrowCache, or for a state an AppendToCache.
void grow_caches(Graph& graph);

// Two MatMuls with a softmax and masks between them become an Attention.
void fuse_attention(Rewriter& graph, const Node& node);

// An Attention whose keys and values repeat each head becomes a GroupedAttention on the originals.
void group_heads(Rewriter& graph, const Node& node);

// A bias along axis 1 becomes an Add that broadcasts.
void lower_channels_first_bias(Rewriter& graph, const Node& node);

// Moves Transposes past the ops that do not mind them, until they meet and cancel.
void sink_transposes(Graph& graph);

// A Transpose that is flattened for a dense layer moves into that layer's weights.
void fold_flattened_transpose(Rewriter& graph, const Node& node);

// Convs on a single row, between the views that add and remove it, lose that axis.
void drop_unit_conv_axis(Rewriter& graph, const Node& node);

// A Conv between SpaceToBatchND and BatchToSpaceND becomes a dilated one.
void fuse_dilation(Rewriter& graph, const Node& node);

// A Conv or a pool does the padding with zeros that comes before it.
void fuse_padding(Rewriter& graph, const Node& node);

// A convolution or a matrix multiplication takes in the scales, biases, residual, clamps and
// activation after it.
void fuse_epilogue(Rewriter& graph, const Node& node);

// A Conv whose readers all skip the same pixels computes only the others.
Rewriter::Rule stride_hoister();

// A Transpose that moves only axes of size 1 becomes a Reshape.
void transpose_to_reshape(Rewriter& graph, const Node& node);

// A tree of elementwise ops on a large tensor becomes a Formula.
void fuse_elementwise(Rewriter& graph, const Node& node);

}  // namespace forge::compiler
