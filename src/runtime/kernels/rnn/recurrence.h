#pragma once

#include "runtime/kernels/rnn/cell.h"

namespace forge::rt {

// For a step that recurrence_shape() has passed.
Status run_recurrence(Cell& cell);

}  // namespace forge::rt
