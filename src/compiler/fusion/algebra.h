#pragma once

#include <map>

#include "graph/rewriter.h"

// Multiplies out float32 arithmetic, so that a rule sees one form of an expression however a model
// orders and brackets it.
namespace forge::compiler {

// The values that are multiplied, in order of their ids.
using Factors = std::vector<ValueId>;
// A sum of products, each with its coefficient. Terms that cancel stay, as they still broadcast.
using Polynomial = std::map<Factors, double>;

// Marks a factor as a divisor.
constexpr ValueId kInverse = ValueId{1} << 31;

bool is_arithmetic(const Node& node);

// What the node computes from the values for which `is_leaf` holds and those that are no
// arithmetic. Empty if the node is no arithmetic, or the result would be long.
Polynomial expand(const Rewriter& graph, const Node& node,
                  const std::function<bool(ValueId)>& is_leaf);
// The same for a value, which may itself be a leaf.
Polynomial expand(const Rewriter& graph, ValueId value,
                  const std::function<bool(ValueId)>& is_leaf);

// Whether they have the same terms, with coefficients that differ by rounding alone. The factors
// of `wanted` may be in any order.
bool matches(const Polynomial& found, const Polynomial& wanted);
bool is_close(double found, double wanted);

// The node's input `index` if that is one finite constant, which adds no axes to input `beside`.
std::optional<double> number_at(const Rewriter& graph, const Node& node, int index, int beside);

}  // namespace forge::compiler
