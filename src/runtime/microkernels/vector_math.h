#pragma once

#include "runtime/microkernels/broadcast_rows.h"
#include "runtime/microkernels/dispatch.h"
#include "runtime/microkernels/reduction_slab.h"

// The float32 loops behind the common elementwise ops, reductions and softmax. They share one
// file because each file that includes Eigen adds seconds to a first build. `in` may be `out`.
namespace forge::rt {

FORGE_MICROKERNEL(add_rows, (avx512, avx2), const BroadcastRows& piece)
FORGE_MICROKERNEL(subtract_rows, (avx512, avx2), const BroadcastRows& piece)
FORGE_MICROKERNEL(multiply_rows, (avx512, avx2), const BroadcastRows& piece)
FORGE_MICROKERNEL(divide_rows, (avx512, avx2), const BroadcastRows& piece)
FORGE_MICROKERNEL(maximum_rows, (avx512, avx2), const BroadcastRows& piece)
FORGE_MICROKERNEL(minimum_rows, (avx512, avx2), const BroadcastRows& piece)
FORGE_MICROKERNEL(squared_difference_rows, (avx512, avx2), const BroadcastRows& piece)
// 1 where it holds, and else 0.
FORGE_MICROKERNEL(less_rows, (avx512, avx2), const BroadcastRows& piece)
FORGE_MICROKERNEL(less_equal_rows, (avx512, avx2), const BroadcastRows& piece)
// clamp(a * b + c), rounded after each step as the ops that it stands for are.
FORGE_MICROKERNEL(multiply_add_rows, (avx512, avx2), const BroadcastRows& piece, float low,
                  float high)
// max(a, 0) + min(a, 0) * sign * b, for a sign of 1 or -1
FORGE_MICROKERNEL(prelu_rows, (avx512, avx2), const BroadcastRows& piece, float sign)
// a != 0 ? b : c
FORGE_MICROKERNEL(select_rows, (avx512, avx2), const BroadcastRows& piece)

FORGE_MICROKERNEL(negate_floats, (avx512, avx2), const float* in, float* out, Dim count)
FORGE_MICROKERNEL(absolute_floats, (avx512, avx2), const float* in, float* out, Dim count)
FORGE_MICROKERNEL(clamp_floats, (avx512, avx2), const float* in, float* out, Dim count, float low,
                  float high)
FORGE_MICROKERNEL(leaky_relu_floats, (avx512, avx2), const float* in, float* out, Dim count,
                  float alpha)
// x < 0 ? below * (exp(x) - 1) : above * x
FORGE_MICROKERNEL(elu_floats, (avx512, avx2), const float* in, float* out, Dim count, float below,
                  float above)
FORGE_MICROKERNEL(exp_floats, (avx512, avx2), const float* in, float* out, Dim count)
FORGE_MICROKERNEL(sigmoid_floats, (avx512, avx2), const float* in, float* out, Dim count)
// In a third of the code, for the smallest models, which have no other use for it.
FORGE_MICROKERNEL(compact_sigmoid_floats, (avx512, avx2), const float* in, float* out, Dim count)
FORGE_MICROKERNEL(tanh_floats, (avx512, avx2), const float* in, float* out, Dim count)
FORGE_MICROKERNEL(erf_floats, (avx512, avx2), const float* in, float* out, Dim count)
FORGE_MICROKERNEL(softplus_floats, (avx512, avx2), const float* in, float* out, Dim count)
FORGE_MICROKERNEL(swish_floats, (avx512, avx2), const float* in, float* out, Dim count)
FORGE_MICROKERNEL(hard_swish_floats, (avx512, avx2), const float* in, float* out, Dim count)
FORGE_MICROKERNEL(gelu_floats, (avx512, avx2), const float* in, float* out, Dim count)
FORGE_MICROKERNEL(gelu_tanh_floats, (avx512, avx2), const float* in, float* out, Dim count)
FORGE_MICROKERNEL(mish_floats, (avx512, avx2), const float* in, float* out, Dim count)

// Evenly spaced values from `min` to `max`, one of which is zero.
struct FakeQuantGrid {
  float min;
  float max;
  float step;
  float inverse_step;
  float zero_point;
  bool divides;  // by the step, rather than multiplying by its inverse
};
// Rounds to the grid, with exactly the reference loop's result.
FORGE_MICROKERNEL(fake_quant_floats, (avx512, avx2), const float* in, float* out, Dim count,
                  FakeQuantGrid grid)

// Sums are pairwise, so their error grows with the logarithm of the length.
FORGE_MICROKERNEL(sum_slab, (avx512, avx2), const ReductionSlab& slab)
FORGE_MICROKERNEL(max_slab, (avx512, avx2), const ReductionSlab& slab)
FORGE_MICROKERNEL(min_slab, (avx512, avx2), const ReductionSlab& slab)

FORGE_MICROKERNEL(softmax_rows, (avx512, avx2), const float* in, float* out, Dim rows, Dim length)

struct RowNorm {
  Dim length;
  const float* scale;
  const float* offset;
  float epsilon;
  bool centers;
};
// In these two, `in` is not `out`.
FORGE_MICROKERNEL(normalize_rows, (avx512, avx2), const float* in, float* out, Dim rows,
                  const RowNorm& norm)
FORGE_MICROKERNEL(transpose_floats, (avx512, avx2), const float* in, Dim in_stride, float* out,
                  Dim out_stride, Dim rows, Dim columns)

}  // namespace forge::rt
