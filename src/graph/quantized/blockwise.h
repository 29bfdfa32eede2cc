#pragma once

#include "graph/quantized/quantized_type.h"

// Weights with a scale for each run of elements along their last axis, which is a block.
namespace forge {

struct BlockwiseWeights {
  ValueId values;                      // int8 of [..., blocks * block_size]
  ValueId scales;                      // float32 of [..., blocks]
  std::optional<ValueId> zero_points;  // likewise
  Dim blocks;
  Dim block_size;
};

// Gives float32.
ValueId emit_blockwise_dequantize(GraphBuilder& out, const BlockwiseWeights& weights);

// For x of int8 [M, K] and weights of [N, K]. It gives [M, N] in float64, still to be multiplied by
// x's scale. x has one zero point, or one for each row.
ValueId emit_blockwise_products(GraphBuilder& out, ValueId x, ValueId zero_points,
                                const BlockwiseWeights& weights);

// From float64 steps to the output's type, with ties away from zero.
ValueId emit_round_steps(GraphBuilder& out, ValueId steps, const QuantizedType& output,
                         Interval clamp);

}  // namespace forge
