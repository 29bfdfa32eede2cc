#pragma once

#include "graph/graph.h"

// What an op becomes, for a library that must run models that do not exist yet.
namespace forge::tensorflow {

// Graphs of that one op on operands of `type`, with the attributes that change its lowering. Some
// may use a kernel with types that it does not take. None for an op that has no line in the table.
std::vector<Graph> sample_graphs(std::string_view op, DType type);

// For the other ops, which work on variables, tables and functions: the ops and kernels that each
// is made of.
std::vector<std::string> parts_of(std::string_view op);

}  // namespace forge::tensorflow
