#pragma once

#include "runtime/context.h"

// The arithmetic of a recurrent cell, on microkernels, or inside forge on reference loops.
namespace forge::rt {

// out[rows, N] = in[rows, K] times packed weights.
void project(Context& c, const float* in, Dim rows, Dim k_size, const float* panels, Dim n_size,
             float* out);

// `in` may be `out`.
void apply_sigmoid(const Context& c, const float* in, float* out, Dim count);
void apply_tanh(const Context& c, const float* in, float* out, Dim count);

}  // namespace forge::rt
