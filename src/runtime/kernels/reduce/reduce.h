#pragma once

#include "runtime/context.h"
#include "runtime/microkernels/reduction_slab.h"

namespace forge::rt {

// Makes one pass for each group of neighbouring reduced axes, and calls fold() on its pieces.
Status reduce_slabs(Context& c, void (*fold)(const ReductionSlab&));

}  // namespace forge::rt
