#pragma once

#include "runtime/params/integer_params.h"
#include "runtime/params/window_params.h"

// The attributes of the integer ops that are no GEMM or convolution. Every Multiplier here rounds
// twice, unless it says otherwise.
namespace forge::rt {

// QuantizeLinear(x, scales, zero points) rounds x / scale with ties away from zero.
// DequantizeLinear(x, scales, zero points) is its inverse. Each has one scale and one zero point,
// or one of each for every index along the axis.
struct LinearQuantizationParams {
  int32_t axis;
  FORGE_FIELDS(axis)
};

// DynamicQuantize(x) fits int8 to the range of each row of x. It gives the integers, the scales
// and the zero points. The last two have x's shape, but with a size of 1 along a row.
struct DynamicQuantizeParams {
  int32_t row_rank;  // a row is this many of the last axes
  int32_t is_symmetric;
  FORGE_FIELDS(row_rank, is_symmetric)
};

// Rescale(x) multiplies x - zero_point by one of two multipliers, and gives int8, int16 or int32.
// QPRelu(x, slope) is the same, but first multiplies what is below zero by the slope.
struct RescaleParams {
  int32_t zero_point;
  Multiplier positive;
  Multiplier negative;
  Requantization output;
  int32_t slope_zero_point = 0;
  FORGE_FIELDS(zero_point, positive, negative, output, slope_zero_point)
};

// QAdd(a, b) and QSquaredDifference(a, b) bring both operands to one scale: each less its zero
// point, shifted left, and multiplied. They then combine the two, and multiply the result.
struct QAddParams {
  struct Operand {
    int32_t zero_point;
    Multiplier multiplier;
    FORGE_FIELDS(zero_point, multiplier)
  };

  Operand a;
  Operand b;
  int32_t left_shift;
  int32_t subtracts;
  Multiplier multiplier;
  Requantization output;
  FORGE_FIELDS(a, b, left_shift, subtracts, multiplier, output)
};

// QMaxPool(x) and QAvgPool(x) work in two dimensions, and keep x's scale. Padding takes no part.
struct QPoolParams {
  WindowParams window;
  int32_t low;
  int32_t high;
  int32_t ties_upwards;  // an average's ties otherwise go away from zero
  FORGE_FIELDS(window, low, high, ties_upwards)
};

// What those two ask of a window, so that on an image that is not empty it holds a real pixel.
inline bool always_meets_input(const WindowParams& window) {
  const auto meets = [](const WindowParams::Axis& axis) {
    return axis.dilation == 1 && axis.before < axis.size && axis.after < axis.size;
  };
  return window.rank == 2 && meets(window.axes[0]) && meets(window.axes[1]);
}

// QSum(x, axes) multiplies the sum of x - zero_point. For a mean, it first divides the multiplier.
// QProd(x, axes) applies it once for each factor, with Rounding::multiplier_16.
struct QReduceParams {
  int32_t keep_dims;
  int32_t is_mean;
  int32_t zero_point;
  Multiplier multiplier;
  Requantization output;
  FORGE_FIELDS(keep_dims, is_mean, zero_point, multiplier, output)
};

// These work along the last axis, on each element's distance from the largest one.
//
// QSoftmax(x, powers) and QLogSoftmax(x, powers) take int8. Entry d of `powers` is the exponential
// for a distance of d, in Q0.31. QSoftmax has no attributes, and its 0 to 1 spans the output's
// type. QLogSoftmax's -16 to 0 spans int8.
//
// QSoftmax16(x, powers, reciprocals) takes int16 and two tables of InterpolatedLookup: exp(x) from
// -10 to 0, and 1 / x from 1 to 2. Its output is in Q0.15.
struct QSoftmaxParams {
  Multiplier multiplier;  // from a difference to Q5.26, or for int16 to the first table's index
  Multiplier inverse;     // and back
  int32_t max_distance;   // an element that is further away gives the lowest output
  FORGE_FIELDS(multiplier, inverse, max_distance)
};

// QL2Normalize(x) works along the last axis, and its output is in Q0.7.
struct QL2NormalizeParams {
  int32_t zero_point;
  int32_t shifts_first;  // it multiplies by 2^7 before the inverse norm, and not along with it
  FORGE_FIELDS(zero_point, shifts_first)
};

// QSigmoid16(x) and QTanh16(x) give Q0.15. x * factor / 2^shift must be in units of 1 / 12288.
struct QSigmoidParams {
  int32_t factor;
  int32_t shift;
  FORGE_FIELDS(factor, shift)
};

// QLstmCell(input sums, recurrent sums, cell, biases, peepholes, norm weights) is one timestep
// after its matrix products. It gives the hidden values and the new cell, each [batch, cells].
// The sums are [batch, gates * cells], and the last three inputs [gates, cells]. The gates are
// forget, cell, output and input. If the input gate is 1 - forget, there are three.
struct QLstmParams {
  static constexpr int kMaxGates = 4;

  // Each multiplier leads to Q3.12, or to the input of the layer norm, if there is one.
  struct Gate {
    Multiplier input;
    Multiplier recurrent;
    Multiplier peephole;
    Multiplier norm;        // the scale of the norm's weights
    int32_t zero_variance;  // what the norm takes for a variance of zero
    FORGE_FIELDS(input, recurrent, peephole, norm, zero_variance)
  };

  Gate gates[kMaxGates];
  int32_t peephole_width;  // the cells are read as rows of this many, one for each of the batch
  int32_t has_layer_norm;
  int32_t cell_integer_bits;
  int32_t cell_clip;  // 0 for none
  Multiplier hidden;  // from Q0.30
  int32_t hidden_zero_point;
  FORGE_FIELDS(gates, peephole_width, has_layer_norm, cell_integer_bits, cell_clip, hidden,
               hidden_zero_point)
};

}  // namespace forge::rt
