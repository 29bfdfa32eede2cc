#pragma once

#include "graph/graph.h"

// The Graph as text, which parser.h reads back:
//
//   input %0: f32[?1,8,8,3] "image"
//   const %1 = f32[3,3,3,16]{...}
//   %2: f32[?1,8,8,16] = Conv(%0, %1) {window={rank=2, same=1, axes=[{stride=1, dilation=1}, ...]}}
//   %3: f32[?1,8,8] = Sum(%2, i32{3})
//   output %3 "total"
//
// docs/internals/graph.md has the whole grammar.
namespace forge {

struct PrintOptions {
  // The elements of a longer constant are left out.
  Dim max_elements = 16;
  // Whether each node ends with the op and the name that it had in the model.
  bool shows_origins = true;
};

std::string print_graph(const Graph& graph, const PrintOptions& options = {});

}  // namespace forge
