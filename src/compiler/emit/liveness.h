#pragma once

#include "graph/graph.h"

namespace forge::compiler {

// When a block can let go of the values that it defines.
struct Releases {
  std::vector<std::vector<ValueId>> after_node;
  std::vector<ValueId> at_end;  // its results, and parameters that it never uses
};

// `inherited` values are released as if they were the block's own.
Releases find_releases(const Block& block, const std::vector<ValueId>& inherited);

}  // namespace forge::compiler
