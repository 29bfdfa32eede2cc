#pragma once

#include "runtime/context.h"

// For kernels whose output is an input with a few elements changed. Where nothing else will see
// that input, as with a loop's state, they change it in place, and cost only what they touch.
namespace forge::rt {

// The variable to which this output is assigned straight after the step, or null.
Tensor* variable_assigned_next(Context& c, int output);

// Whether the step may make the input's memory that of the output. A variable may hold that memory
// too, if it is about to be assigned the output. The kernel must then not fail once it has changed
// anything, as the variable would be left half written.
bool may_change_in_place(Context& c, int input, int output);

// Gives output 0 the elements of input 0, with no copy if it can. The same rule then holds. The
// kernel should have the trait overwrites(0), which does as much in the arena.
void start_from_input(Context& c);

}  // namespace forge::rt
