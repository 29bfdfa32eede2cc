#pragma once

#include "import/tensorflow/format/body.h"

namespace forge::tensorflow {

// The graph's nodes in their places, and after them those of each function that the roots call
// outside a loop or a branch. So a function's tensors can be named like any other.
//
// A function's node keeps its name if no other has it, and is otherwise CALL/NAME. The call itself
// becomes an IdentityN of the function's results.
std::vector<TfNode> inline_calls(const TfGraph& graph, const Body& body,
                                 const std::vector<Edge>& roots);

}  // namespace forge::tensorflow
