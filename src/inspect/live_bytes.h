#pragma once

#include "runtime/executor.h"

namespace forge::inspect {

// The baseline for a planned arena: the peak bytes in use at any one step, if each tensor has
// aligned memory of its own from the step that writes it to the last that reads it or a view of it.
// They take no credit for steps that work in place.
struct LiveBytes {
  size_t tensors = 0;
  size_t with_scratch = 0;  // and that step's working memory
};

LiveBytes peak_live_bytes(rt::Executor& executor);

}  // namespace forge::inspect
