#pragma once

#include "graph/graph.h"
#include "import/tensorflow/format/graph_file.h"

// A graph that is compiled without its weights, which a device then reads from a retrained file.
namespace forge::tensorflow {

// Marks the constants that training may change. The others are part of what the graph is.
void leave_weights_out(GraphFile& file);

// The value that stands for a marked constant.
ValueId left_out_weights(Graph& graph, const std::string& node, DType dtype, const Shape& shape);

// Gives the imported graph what a device needs to recognise the file's nodes.
void describe_source(const GraphFile& file, std::string_view bytes, Graph& graph);

}  // namespace forge::tensorflow
