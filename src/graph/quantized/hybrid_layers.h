#pragma once

#include "graph/builder.h"
#include "runtime/params/window_params.h"

// Layers from float32 to float32 with int8 weights, which quantize their input on each run. The
// weights' zero points are not read. They have one scale, or one for each output channel, and the
// layouts of integer_layers.h. No builder here adds a bias.
namespace forge {

struct DynamicallyQuantized {
  ValueId values;
  ValueId scales;       // with a size of 1 along a row
  ValueId zero_points;  // likewise, or a single 0
};

// A row is the last `row_rank` axes.
DynamicallyQuantized emit_dynamic_quantize(GraphBuilder& out, ValueId x, int row_rank,
                                           bool is_symmetric);

// For rows of one axis.
ValueId emit_hybrid_matmul(GraphBuilder& out, const DynamicallyQuantized& x, ValueId weights);

// The two differ in the last bit, which can change how the next layer quantizes.
enum class ScaleOrder {
  together,      // sum * (the weights' scale * the input's)
  weights_first  // (sum * the weights' scale) * the input's
};

// These two are for rows that are whole images.
ValueId emit_hybrid_conv(GraphBuilder& out, const DynamicallyQuantized& x, ValueId weights,
                         const rt::WindowParams& window, ScaleOrder order);
// The weights' shape must be known.
ValueId emit_hybrid_conv_transpose(GraphBuilder& out, const DynamicallyQuantized& x,
                                   ValueId weights, rt::WindowParams window, ValueId sizes);

}  // namespace forge
