#pragma once

#include <set>
#include <string>

#include "graph/graph.h"

namespace forge::tensorflow {

// Makes the rewrites with which TensorFlow's optimiser, Grappler, changes a graph's results. A
// session or a tf.function makes them by default, so they are part of what the model computes.
//
// `fetched` names the nodes that are asked for directly, some of which Grappler leaves alone.
void apply_grappler_rewrites(Graph& graph, const std::set<std::string>& fetched);

}  // namespace forge::tensorflow
