#pragma once

#include "runtime/kernels/rnn/cell.h"

namespace forge::rt {

// Whether the batch is one row, whose units depend on one another only through matmuls of states.
bool can_sweep(const Cell& cell);
void run_by_sweeps(const Cell& cell);

}  // namespace forge::rt
