#pragma once

#include "graph/graph.h"

namespace forge {

// Reads the text that printer.h describes, and throws an Error with the line of the first fault.
// An output's type may be left out where the op's signature gives it, and its shape anywhere:
//
//   %y = Relu(%x)
//
// Attributes are not checked, so this is for tests and for forge's developers.
Graph parse_graph(std::string_view text);

}  // namespace forge
