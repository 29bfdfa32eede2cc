#pragma once

#include <optional>

#include "compiler/fusion/counted_loop.h"
#include "graph/rewriter.h"

// A model without lists collects a loop's results in a tensor, and rewrites one of its rows in each
// iteration. These give the matrix that is written, if `next` is `collected` after such a write.
namespace forge::compiler {

// To the row with the iteration's number.
std::optional<ValueId> written_at_counter(const Rewriter& graph, const CountedLoop& loop,
                                          ValueId collected, ValueId next);

// To its only row, by a loop that surely runs.
std::optional<ValueId> written_to_only_row(const Rewriter& graph, const CountedLoop& loop,
                                           ValueId next);

}  // namespace forge::compiler
