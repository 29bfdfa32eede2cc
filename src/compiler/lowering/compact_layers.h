#pragma once

#include <map>
#include <set>

#include "graph/graph.h"

// Has a lowered graph's layers read compact weights in place.
namespace forge::compiler {

// The fixed matrices of float32 from which the graph only gathers whole rows.
std::set<ValueId> find_tables(const Graph& graph);

// Whether only steps of the main block use the value. No other can be read in place.
bool serves_runs_alone(const Graph& graph, ValueId id);

// Takes compact_encoding.h's bytes for some packed weights and tables, each of a known shape. A
// table may have those of the packed weights whose columns are its rows.
void read_in_place(Graph& graph, const std::map<ValueId, Array>& compact);

}  // namespace forge::compiler
