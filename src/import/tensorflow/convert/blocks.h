#pragma once

#include "import/tensorflow/convert/importer.h"

// Builds Case and While nodes, for TF1's frames and TF2's functional ops alike. Handles do not
// pass through the node: a branch or an iteration must give back the one that it was given.
namespace forge::tensorflow {

using BranchBuilder = std::function<std::vector<ValueId>(size_t branch, GraphBuilder& inside)>;
using IterationBuilder =
    std::function<std::vector<ValueId>(const std::vector<ValueId>& state, GraphBuilder& inside)>;

// Whether TensorFlow takes the value for true: as a bool, and as an int32.
ValueId as_truth(Importer& importer, GraphBuilder& at, ValueId condition);
ValueId as_selector(Importer& importer, GraphBuilder& at, ValueId condition);

// The unsupported value that stands for a result whose branches differ in type.
ValueId refuse_branch_types(GraphBuilder& at, DType one, DType another);

std::vector<ValueId> emit_case(Importer& importer, GraphBuilder& at, ValueId selector,
                               size_t branch_count, const BranchBuilder& build_branch);

std::vector<ValueId> emit_while(Importer& importer, GraphBuilder& at,
                                std::vector<ValueId> first_state,
                                const IterationBuilder& build_condition,
                                const IterationBuilder& build_body);

}  // namespace forge::tensorflow
