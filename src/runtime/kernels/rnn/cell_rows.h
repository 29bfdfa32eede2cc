#pragma once

#include "runtime/kernels/rnn/cell.h"

namespace forge::rt {

// Runs any cell. With reference loops, it is the reference for run_by_sweeps().
void run_by_rows(const Cell& cell);

}  // namespace forge::rt
