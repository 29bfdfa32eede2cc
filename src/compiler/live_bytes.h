#pragma once

#include "runtime/executor.h"

namespace forge::compiler {

// The yardstick for a planned arena: the most bytes that its tensors take at any one step, if each
// has aligned memory of its own from the step that writes it to the last that reads it or a view of
// it. It leaves out the kernels' scratch memory, and takes no credit for steps that work in place.
size_t most_live_bytes(rt::Executor& executor);

}  // namespace forge::compiler
