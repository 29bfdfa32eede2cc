#pragma once

#include "runtime/context.h"
#include "runtime/microkernels/reduction_slab.h"

namespace forge::rt {

using SlabFold = void (*)(const ReductionSlab&);

// Makes one pass for each group of neighbouring reduced axes, and calls fold() on its pieces. A
// pass that folds only a few elements at a time calls fold_few(), if there is one.
Status reduce_slabs(Context& c, SlabFold fold, SlabFold fold_few = nullptr);

}  // namespace forge::rt
