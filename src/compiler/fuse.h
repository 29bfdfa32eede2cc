#pragma once

#include "compiler/rewriter.h"

// The rules that fuse() applies, in its order. Each is called on every node.
namespace forge::compiler {

// The arithmetic that spells out a Swish, HardSwish, Gelu, GeluTanh or Mish becomes that op.
void fuse_activation(Rewriter& graph, const Node& node);

// An Einsum of two operands becomes a MatMul between Transposes.
void lower_einsum(Rewriter& graph, const Node& node);

// A bias along axis 1 becomes an Add that broadcasts.
void lower_channels_first_bias(Rewriter& graph, const Node& node);

// Moves Transposes past the ops that do not mind them, until they meet and cancel.
Rewriter::Rule transpose_sinker();

// A Conv between an ExpandDims and a Squeeze loses the axis that they add and remove.
void narrow_conv(Rewriter& graph, const Node& node);

// A Conv between SpaceToBatchND and BatchToSpaceND becomes a dilated one.
void fuse_dilation(Rewriter& graph, const Node& node);

// A Conv or a pool does the padding with zeros that comes before it.
void fuse_padding(Rewriter& graph, const Node& node);

// A convolution or a matrix product takes in the scales, biases, residual and clamps after it.
void fuse_epilogue(Rewriter& graph, const Node& node);

}  // namespace forge::compiler
