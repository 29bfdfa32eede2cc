#pragma once

#include <functional>

#include "graph/builder.h"

namespace forge {

// Both take uint64 tensors.
using Sampler = std::function<ValueId(ValueId key, ValueId counter)>;
using CounterStep = std::function<ValueId(ValueId counter, ValueId drawn)>;

// A draw from a generator of the node's own, whose counter moves on with each run. If both seeds
// are zero it is from the session's generator instead.
ValueId emit_draw(GraphBuilder& out, int64_t seed, int64_t stream, const Sampler& sample,
                  const CounterStep& advance);

}  // namespace forge
