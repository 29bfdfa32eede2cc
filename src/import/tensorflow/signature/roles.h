#pragma once

#include <set>

#include "import/tensorflow/signature/data_flow.h"

namespace forge::tensorflow {

// A placeholder, or the end of an input pipeline, which an app replaces with its own data.
bool is_source_of_data(const TfNode& node);

// What each node of a graph is there for, judged by ops and edges.
struct Roles {
  NodeSet housekeeping;  // gradients, updates, savers, summaries and checks
  NodeSet has_data;      // depends on the elements of outside data or noise, not on sizes alone
  NodeSet weighted;      // applies weights to such data
  NodeSet computed;      // such a node, or one that follows from its elements
  NodeSet scoring;       // a loss or a metric, or a node that needs labels
  NodeSet after_inputs;  // follows from outside data that is no label
};

// `fed` are the tensors that the user made inputs.
Roles find_roles(const DataFlow& flow, const std::set<Edge>& fed);

// An op that compares predictions with labels, such as a cross-entropy.
bool is_loss_op(const DataFlow& flow, int node);

}  // namespace forge::tensorflow
