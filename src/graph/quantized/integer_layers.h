#pragma once

#include "graph/quantized/quantized_type.h"

// Convolutions and matrix products from integers to integers, with the channels last.
namespace forge {

struct IntegerLayer {
  ValueId x;
  // int8, with one zero point, and with one scale or one for each output channel.
  ValueId weights;
  std::optional<ValueId> bias;  // its scale is the product of the other two
  DType accumulator;            // int32 or int64, which is also the bias's type
  QuantizedType output;
  Interval clamp = {};
  rt::Rounding rounding = rt::Rounding::twice;
};

// The weights are [window..., input channels in a group, output channels].
ValueId emit_qconv(GraphBuilder& out, const IntegerLayer& layer, const rt::WindowParams& window);

// The weights are [window..., output channels, input channels], and the output has those sizes.
ValueId emit_qconv_transpose(GraphBuilder& out, const IntegerLayer& layer,
                             const rt::WindowParams& window, ValueId sizes);

// The weights are [..., K, N], and may be int16 if x is. Batches broadcast. The output may be wider
// than x.
ValueId emit_qmatmul(GraphBuilder& out, const IntegerLayer& layer);

// `channel_axis` is that of the output channels in the weights, from the end.
ValueId emit_zero_bias(GraphBuilder& out, ValueId weights, int channel_axis, DType type);

// These two keep the weights' scales. The second joins symmetric matrices, one below the other.
ValueId emit_transposed_weights(GraphBuilder& out, ValueId weights,
                                const std::vector<int64_t>& order);
ValueId emit_stacked_weights(GraphBuilder& out, std::vector<ValueId> parts);

// The int32 sums of (a - zero_point) * (b - b_zero_point), for int8 operands.
ValueId emit_matmul_sums(GraphBuilder& out, ValueId a, int32_t zero_point, ValueId b,
                         int32_t b_zero_point = 0);

}  // namespace forge
