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
// than x, but then there is one scale, which rounds twice.
ValueId emit_qmatmul(GraphBuilder& out, const IntegerLayer& layer);

// The int32 sums of (a - zero_point) * b, for int8 operands.
ValueId emit_matmul_sums(GraphBuilder& out, ValueId a, int32_t zero_point, ValueId b);

}  // namespace forge
