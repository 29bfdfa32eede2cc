#pragma once

#include "runtime/kernels/common/broadcast.h"
#include "runtime/kernels/reduce/reduce.h"
#include "runtime/microkernels/dispatch.h"

// The float32 loops behind the common elementwise ops, reductions and softmax. They share one
// file because each file that includes Eigen adds seconds to a first build. `in` may be `out`.
namespace forge::rt {

FORGE_TUNED(add_rows, const BroadcastRows& piece)
FORGE_TUNED(subtract_rows, const BroadcastRows& piece)
FORGE_TUNED(multiply_rows, const BroadcastRows& piece)
FORGE_TUNED(divide_rows, const BroadcastRows& piece)
FORGE_TUNED(maximum_rows, const BroadcastRows& piece)
FORGE_TUNED(minimum_rows, const BroadcastRows& piece)
FORGE_TUNED(squared_difference_rows, const BroadcastRows& piece)
// 1 where it holds, and else 0.
FORGE_TUNED(less_rows, const BroadcastRows& piece)
FORGE_TUNED(less_equal_rows, const BroadcastRows& piece)
// clamp(a * b + c), rounded after each step as the ops that it stands for are.
FORGE_TUNED(multiply_add_rows, const BroadcastRows& piece, float low, float high)
// a != 0 ? b : c
FORGE_TUNED(select_rows, const BroadcastRows& piece)

FORGE_TUNED(negate_floats, const float* in, float* out, Dim count)
FORGE_TUNED(absolute_floats, const float* in, float* out, Dim count)
FORGE_TUNED(clamp_floats, const float* in, float* out, Dim count, float low, float high)
FORGE_TUNED(leaky_relu_floats, const float* in, float* out, Dim count, float alpha)
// x < 0 ? below * (exp(x) - 1) : above * x
FORGE_TUNED(elu_floats, const float* in, float* out, Dim count, float below, float above)
FORGE_TUNED(exp_floats, const float* in, float* out, Dim count)
FORGE_TUNED(sigmoid_floats, const float* in, float* out, Dim count)
FORGE_TUNED(tanh_floats, const float* in, float* out, Dim count)
FORGE_TUNED(erf_floats, const float* in, float* out, Dim count)
FORGE_TUNED(softplus_floats, const float* in, float* out, Dim count)
FORGE_TUNED(swish_floats, const float* in, float* out, Dim count)
FORGE_TUNED(hard_swish_floats, const float* in, float* out, Dim count)
FORGE_TUNED(gelu_floats, const float* in, float* out, Dim count)
FORGE_TUNED(gelu_tanh_floats, const float* in, float* out, Dim count)
FORGE_TUNED(mish_floats, const float* in, float* out, Dim count)

// Evenly spaced values from `min` to `max`, one of which is zero.
struct FloatGrid {
  float min;
  float max;
  float step;
  float inverse_step;
  float steps_below_zero;
  bool divides;  // by the step, rather than multiplying by its inverse
};
// Rounds to the grid, with exactly the plain loop's result.
FORGE_TUNED(snap_floats, const float* in, float* out, Dim count, FloatGrid grid)

// Sums are pairwise, so their error grows with the logarithm of the length.
FORGE_TUNED(sum_slab, const ReductionSlab& slab)
FORGE_TUNED(max_slab, const ReductionSlab& slab)
FORGE_TUNED(min_slab, const ReductionSlab& slab)

FORGE_TUNED(softmax_rows, const float* in, float* out, Dim rows, Dim length)

struct RowNorm {
  Dim length;
  const float* scale;
  const float* offset;
  float epsilon;
  bool centers;
};
// In these two, `in` is not `out`.
FORGE_TUNED(normalize_rows, const float* in, float* out, Dim rows, const RowNorm& norm)
FORGE_TUNED(transpose_floats, const float* in, Dim in_stride, float* out, Dim out_stride, Dim rows,
            Dim columns)

}  // namespace forge::rt
