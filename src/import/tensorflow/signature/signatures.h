#pragma once

#include "import/selection.h"
#include "import/tensorflow/format/body.h"

namespace forge::tensorflow {

// The key of the signature that the selection names or implies. Empty if none is in use.
std::string choose_signature(const TfGraph& graph, const importer::Selection& selection);

// The outputs of that signature. With no key, those of them all, or else every node.
std::vector<Edge> tensors_in_reach(const TfGraph& graph, const Body& body, const std::string& key);

}  // namespace forge::tensorflow
