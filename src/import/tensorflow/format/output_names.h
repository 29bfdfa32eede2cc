#pragma once

#include "import/tensorflow/format/tf_graph.h"

namespace forge::tensorflow {

// Functions refer to a node's outputs by name, where graphs use numbers. A frozen file does not
// say which is which, so forge knows the names of the ops that have several.
int first_port_of(const TfNode& node, std::string_view output_name);

}  // namespace forge::tensorflow
