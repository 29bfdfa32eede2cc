#pragma once

#include "import/tensorflow/convert/importer.h"

namespace forge::tensorflow {

// Appends to `nodes` all that `results` need, and gives the values of those that are tensors.
std::vector<ValueId> import_body(Importer& importer, const Body& body,
                                 const std::map<Edge, ValueId>& feeds,
                                 const std::vector<Edge>& results, std::vector<Node>& nodes,
                                 bool is_function);

// The ops of TF1's control flow, which have no rules because they become blocks.
std::span<const std::string_view> frame_ops();

}  // namespace forge::tensorflow
