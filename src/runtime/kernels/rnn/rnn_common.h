#pragma once

#include "runtime/context.h"

// The arithmetic of a recurrent cell, on the tuned routines or inside forge on plain loops.
namespace forge::rt {

// out[rows, columns] = in[rows, depth] times packed weights.
void project(Context& c, const float* in, Dim rows, Dim depth, const float* panels, Dim columns,
             float* out);

// `in` may be `out`.
void apply_sigmoid(const Context& c, const float* in, float* out, Dim count);
void apply_tanh(const Context& c, const float* in, float* out, Dim count);

}  // namespace forge::rt
