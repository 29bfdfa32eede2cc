#pragma once

#include <map>

#include "model/op.h"

namespace forge::model {

// Null for an op that has no line.
const OpRule* find_op_rule(std::string_view op);
// Each op that has a line, and its family.
std::map<std::string_view, std::string_view> ops_with_rules();

// Checks the inputs against the rule's signature, and gives the op's type. Throws the reason.
DType check_signature(const OpRule& rule, const Graph& graph, const std::vector<ValueId>& inputs);

}  // namespace forge::model
